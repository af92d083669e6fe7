#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <set>

#include "base/failure.hpp"
#include "engine/harnesses/arguments.hpp"
#include "engine/harnesses/kinds.hpp"
#include "engine/harnesses/slice_results.hpp"
#include "exchange/importing/unique_names.hpp"

namespace counters::engine {
namespace {

bool has_matched_nothing(const Launcher::Execution& execution) {
  return execution.error_tail.find("Failed to match any benchmarks") != std::string::npos;
}

/// `own` is what the program prints besides the list. Its last line may lack an end, and then runs
/// into the first name. Whole lines of its own are left for the first slice to tell from names.
std::vector<std::string> names_in(const std::string& listed, const std::string& own) {
  const std::string unended = own.substr(own.rfind('\n') + 1);
  std::vector<std::string> lines = lines_of(listed);
  if (unended.empty()) return lines;
  const auto joined = std::ranges::find_if(
      lines, [&](const std::string& line) { return line.starts_with(unended); });
  if (joined == lines.end())
    throw Failure(Failure::kWorkload,
                  "the program's own output runs into its list of benchmarks; end that output with "
                  "a line break");
  joined->erase(0, unended.size());
  if (joined->empty()) lines.erase(joined);
  return lines;
}

/// Times and process ids differ from one execution to the next.
std::string without_digits(std::string line) {
  std::erase_if(line, [](char each) { return each >= '0' && each <= '9'; });
  return line;
}

// Of an option that is given twice, the last counts.
class GoogleBenchmark final : public Harness {
 public:
  GoogleBenchmark(Launch command, HarnessTools tools)
      : command_(std::move(command)), tools_(std::move(tools)) {}

  v1::Harness kind() const override { return v1::GOOGLE_BENCHMARK; }

  std::vector<Benchmark> list() override {
    const Launch listing =
        with_arguments(command_, {"--benchmark_list_tests=true", "--benchmark_format=console"});
    const Launch listing_none = with_arguments(listing, {"--benchmark_filter=^$"});
    Launcher::Execution probe =
        tools_.ask(with_arguments(listing_none, {"--benchmark_min_time=1x"}));
    fixes_iterations_ =
        has_matched_nothing(probe) && probe.error_tail.find("min_time") == std::string::npos;
    if (!has_matched_nothing(probe) && probe.outcome.status != 0 && !probe.has_hung)
      probe = tools_.ask(listing_none);
    // The program only links the library, or passes no arguments on to it.
    if (!has_matched_nothing(probe)) return {};
    const Launcher::Execution listed = tools_.ask(listing);
    is_confirmed_ = true;
    if (has_matched_nothing(listed)) return {};
    if (listed.outcome.status != 0)
      report_bad_end("listing the benchmarks of " + command_.display, listed,
                     " (--harness none times the process)");
    std::vector<Benchmark> benchmarks;
    exchange::UniqueNames names;
    std::set<std::string> own_lines;
    for (const std::string& line : lines_of(probe.output)) own_lines.insert(without_digits(line));
    for (const std::string& line : names_in(listed.output, probe.output)) {
      const std::string name = names.claim(printable(line));
      benchmarks.push_back({.name = name,
                            .reported_name = name,
                            .selection = {"--benchmark_filter=" + exact_pattern(line)},
                            .may_be_other_output = own_lines.contains(without_digits(line))});
    }
    return benchmarks;
  }

  bool expects_benchmarks() const override { return is_confirmed_; }
  const char* why_not_fixed() const override {
    return fixes_iterations_
               ? nullptr
               : "Google Benchmark takes a number of iterations only from version 1.8 on";
  }
  std::optional<std::uint64_t> users_iterations() const override {
    return iterations_in(option_value(command_.arguments, "--benchmark_min_time"));
  }

  Launch slice(Benchmarks benchmarks, const SliceLength& length) const override {
    const std::string least = length.iterations
                                  ? fmt::format("{}x", *length.iterations)
                                  : seconds_text(length.time) + (fixes_iterations_ ? "s" : "");
    // The file is free of what the benchmark prints, and of any reporter of the program's own.
    return with_arguments(command_,
                          {benchmarks.front()->selection.front(), "--benchmark_min_time=" + least,
                           "--benchmark_repetitions=1", "--benchmark_out_format=json",
                           "--benchmark_out=" + file().string()});
  }

  std::vector<SliceResult> read(Benchmarks benchmarks,
                                const Launcher::Execution& execution) const override {
    const Reported reported = take_reported(file());
    if (has_matched_nothing(execution)) return {{SliceResult::kUnknown}};
    const v1::Case* own = reported.cases.size() == 1
                              ? &reported.cases.front()
                              : find_reported(reported, benchmarks.front()->reported_name);
    return {result_of(own, reported, execution)};
  }

  std::vector<std::string> alone(const Benchmark& benchmark,
                                 std::uint64_t iterations) const override {
    if (!fixes_iterations_) return benchmark.selection;
    return {benchmark.selection.front(), fmt::format("--benchmark_min_time={}x", iterations)};
  }

 private:
  Path file() const { return tools_.folder / "results.json"; }

  Launch command_;
  HarnessTools tools_;
  bool fixes_iterations_ = false, is_confirmed_ = false;
};

}  // namespace

bool is_google_table(const std::string& output) {
  static const std::regex heading("\nBenchmark +Time +CPU +Iterations.*");
  constexpr std::size_t kLongestHeading = 2000;
  const std::size_t at = output.find("-\nBenchmark ");
  if (at == std::string::npos) return false;
  const std::string rest = output.substr(at + 1, kLongestHeading);
  return std::regex_match(rest.substr(0, rest.find('\n', 1)), heading);
}

std::unique_ptr<Harness> make_google_benchmark(const Launch& command, const HarnessTools& tools) {
  return std::make_unique<GoogleBenchmark>(command, tools);
}

}  // namespace counters::engine
