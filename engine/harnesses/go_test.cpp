#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <set>

#include "base/text.hpp"
#include "engine/harnesses/arguments.hpp"
#include "engine/harnesses/go_command.hpp"
#include "engine/harnesses/kinds.hpp"
#include "engine/harnesses/slice_results.hpp"
#include "proto/runs.hpp"

namespace counters::engine {
namespace {

/// The reader of Go's format leaves this off each name.
constexpr std::string_view kBenchmarkPrefix = "Benchmark";

/// Splits as the testing package does: at each `separator` that is outside brackets.
std::vector<std::string> split_pattern(const std::string& pattern, char separator) {
  std::vector<std::string> parts(1);
  int brackets = 0;
  int parentheses = 0;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (c == separator && brackets == 0 && parentheses == 0) {
      parts.emplace_back();
      continue;
    }
    parts.back() += c;
    if (c == '\\' && at + 1 < pattern.size()) parts.back() += pattern[++at];
    if (c == '[' || c == ']') brackets = std::max(0, brackets + (c == '[' ? 1 : -1));
    if (brackets == 0 && (c == '(' || c == ')')) parentheses += c == '(' ? 1 : -1;
  }
  return parts;
}

std::string exact_go_pattern(const std::string& name) {
  std::vector<std::string> levels;
  boost::split(levels, name, [](char c) { return c == '/'; });
  for (std::string& level : levels) level = exact_pattern(level);
  return fmt::format("{}", fmt::join(levels, "/"));
}

class GoTest final : public Harness {
 public:
  GoTest(Launch command, HarnessTools tools)
      : command_(std::move(command)), tools_(std::move(tools)) {}

  v1::Harness kind() const override { return v1::GO_TEST; }

  std::vector<Benchmark> list() override {
    programs_ = is_go_test_command(command_) ? compile_go_tests(command_, tools_)
                                             : std::vector<TestProgram>{{command_}};
    for (std::size_t program = 0; program < programs_.size(); ++program) {
      for (const std::string& alternative : split_pattern(flag("bench").value_or("."), '|'))
        add_matching(program, split_pattern(alternative, '/'));
    }
    return std::move(benchmarks_);
  }

  bool expects_benchmarks() const override { return is_go_test_command(command_) || flag("bench"); }
  const char* why_not_fixed() const override { return nullptr; }
  std::optional<std::uint64_t> users_iterations() const override {
    return iterations_in(flag("benchtime"));
  }

  Launch slice(Benchmarks benchmarks, const SliceLength& length) const override {
    const Benchmark& only = *benchmarks.front();
    return with_arguments(
        executing(only.program, length.iterations ? fmt::format("{}x", *length.iterations)
                                                  : seconds_text(length.time) + "s"),
        only.selection);
  }

  std::vector<SliceResult> read(Benchmarks benchmarks,
                                const Launcher::Execution& execution) const override {
    const Reported reported = read_reported(execution.output);
    const std::string& name = benchmarks.front()->reported_name;
    // On several CPUs, the name gets their number.
    const auto suffixed = std::ranges::find_if(reported.cases, [&](const v1::Case& each) {
      return each.name() == name + number_suffix(each.name());
    });
    const v1::Case* own =
        suffixed != reported.cases.end() ? &*suffixed : find_reported(reported, name);
    return {result_of(own, reported, execution)};
  }

  std::vector<std::string> alone(const Benchmark& benchmark,
                                 std::uint64_t iterations) const override {
    std::vector<std::string> words = benchmark.selection;
    words.insert(words.end(), {"-test.run=^$", fmt::format("-test.benchtime={}x", iterations)});
    return words;
  }

 private:
  /// The value of a flag of the testing package. All programs have the same.
  std::optional<std::string> flag(const std::string& name) const {
    return programs_.empty() ? std::nullopt
                             : option_value(programs_.front().launch.arguments, "-test." + name);
  }

  Launch executing(std::size_t program, const std::string& length) const {
    return with_arguments(
        programs_[program].launch,
        {"-test.run=^$", "-test.count=1", "-test.benchmem", "-test.benchtime=" + length});
  }

  void add_matching(std::size_t program, std::vector<std::string> levels) {
    const Launch& launch = programs_[program].launch;
    const Launcher::Execution listed =
        tools_.ask(with_arguments(launch, {"-test.list=" + (levels[0].empty() ? "." : levels[0])}));
    if (listed.outcome.status != 0)
      report_bad_end("listing the benchmarks of " + command_.display, listed,
                     " (--harness none times the process)");
    for (const std::string& function : lines_of(listed.output)) {
      if (!function.starts_with(kBenchmarkPrefix) ||
          function.find_first_of(" \t") != std::string::npos)
        continue;
      levels[0] = exact_pattern(function);
      add_function(program, function, fmt::format("{}", fmt::join(levels, "/")));
    }
  }

  /// Go knows a function's sub-benchmarks only by executing it. On one CPU, their names get no
  /// suffix, and only -test.v tells of those that are skipped.
  void add_function(std::size_t program, const std::string& function, const std::string& pattern) {
    const Launcher::Execution tried = tools_.ask(with_arguments(
        executing(program, "1x"), {"-test.v", "-test.cpu=1", "-test.bench=" + pattern}));
    bool has_failure = false;
    for (const v1::Case& each : read_reported(tried.output).cases) {
      const std::string name = each.name() == kBenchmarkPrefix
                                   ? each.name()
                                   : std::string(kBenchmarkPrefix) + each.name();
      // A function fails with any of its sub-benchmarks.
      if (name == function && (has_failure || tried.has_hung)) continue;
      add(program, name,
          tried.has_hung && each.has_failure() ? failure_of(tried) : result_of(each).failure);
      has_failure = has_failure || each.failure().starts_with("failed");
    }
    if (const auto failure = failure_of(tried); failure && !has_failure)
      add(program, function, failure);
  }

  void add(std::size_t program, const std::string& name,
           const std::optional<std::string>& failure) {
    const std::optional<std::string> counts = flag("cpu");
    for (const std::string& count : split_pattern(counts.value_or("1"), ',')) {
      const std::string suffixed = count == "1" ? name : fmt::format("{}-{}", name, count);
      Benchmark added{
          .name = suffixed,
          .full_name = printable(programs_[program].package) + "." + suffixed,
          .program = program,
          .reported_name = name == kBenchmarkPrefix ? name : name.substr(kBenchmarkPrefix.size()),
          .selection = {"-test.bench=" + exact_go_pattern(name)},
          .failure = failure};
      if (counts) added.selection.push_back("-test.cpu=" + count);
      if (names_.insert(added.full_name).second) benchmarks_.push_back(std::move(added));
    }
  }

  Launch command_;
  HarnessTools tools_;
  std::vector<TestProgram> programs_;
  std::vector<Benchmark> benchmarks_;
  std::set<std::string> names_;  ///< Two alternatives of a pattern may match one benchmark.
};

}  // namespace

std::unique_ptr<Harness> make_go_test(const Launch& command, const HarnessTools& tools) {
  return std::make_unique<GoTest>(command, tools);
}

}  // namespace counters::engine
