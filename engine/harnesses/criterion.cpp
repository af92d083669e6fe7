#include <fmt/format.h>
#include <algorithm>

#include "base/text.hpp"
#include "engine/harnesses/arguments.hpp"
#include "engine/harnesses/cargo_command.hpp"
#include "engine/harnesses/kinds.hpp"
#include "engine/harnesses/program_marks.hpp"
#include "engine/harnesses/slice_results.hpp"
#include "engine/process/tool.hpp"

namespace counters::engine {
namespace {

/// Criterion lists a long id cut short, but filters by the whole.
std::string pattern_of_title(const std::string& title) {
  constexpr std::size_t kLongestWhole = 99;
  constexpr std::string_view kCut = "...";
  if (title.size() <= kLongestWhole || !title.ends_with(kCut)) return exact_pattern(title);
  std::string pattern =
      exact_pattern(std::string_view(title).substr(0, title.size() - kCut.size()));
  pattern.pop_back();
  return pattern;
}

class Criterion final : public Harness {
 public:
  Criterion(Launch command, HarnessTools tools)
      : command_(std::move(command)), tools_(std::move(tools)) {}

  v1::Harness kind() const override { return v1::CRITERION; }

  std::vector<Benchmark> list() override {
    programs_ = is_cargo_bench_command(command_) ? compile_criterion_benches(command_, tools_)
                                                 : std::vector<TestProgram>{{command_}};
    std::vector<Benchmark> benchmarks;
    for (std::size_t index = 0; index < programs_.size(); ++index) {
      TestProgram& program = programs_[index];
      if (!program.is_known) {
        benchmarks.push_back(
            {.name = printable(program.package),
             .failure =
                 "skipped: this target does not use criterion; choose the others with --bench"});
        continue;
      }
      for (const std::string& title : list_program(program.launch)) {
        benchmarks.push_back({.name = printable(title),
                              .full_name = printable(program.package + "/" + title),
                              .program = index,
                              .selection = {pattern_of_title(title)}});
      }
    }
    if (benchmarks.empty()) return {};
    const Launch& any = std::ranges::find_if(programs_, &TestProgram::is_known)->launch;
    takes_fractions_ =
        tools_.ask(with_arguments(any, {"--list", "--warm-up-time", "0.5"})).outcome.status == 0;
    return benchmarks;
  }

  bool expects_benchmarks() const override { return !programs_.empty(); }

  // Criterion's own analysis is not used, so it gets the fewest samples and resamples it takes.
  Launch slice(Benchmarks benchmarks, const SliceLength& length) const override {
    const auto time = [&](Nanoseconds wanted) {
      return takes_fractions_
                 ? seconds_text(wanted)
                 : std::to_string(std::chrono::ceil<std::chrono::seconds>(wanted).count());
    };
    const Benchmark& only = *benchmarks.front();
    return with_arguments(
        programs_[only.program].launch,
        {"--noplot", "--sample-size", "10", "--nresamples", "10", "--warm-up-time",
         time(length.time / 4), "--measurement-time", time(length.time), only.selection.front()});
  }

  std::vector<SliceResult> read(Benchmarks /*benchmarks*/,
                                const Launcher::Execution& execution) const override {
    const Reported reported = take_reported(home());
    if (reported.cases.size() > 1)
      return {{.failure = "failed: its name starts as another's does, and criterion lists only 100 "
                          "bytes of each"}};
    return {
        result_of(reported.cases.empty() ? nullptr : &reported.cases.front(), reported, execution)};
  }

 private:
  Path home() const { return tools_.folder / "criterion"; }

  /// Also readies `launch` for slices. Criterion refuses a second filter and any option that is
  /// given twice, so the user's arguments then go. A wrapper keeps its own.
  std::vector<std::string> list_program(Launch& launch) const {
    set_variable(launch.environment, "CRITERION_HOME=" + home().string());
    const bool has_mode = has_option(launch.arguments, "--bench");
    const Launcher::Execution listed = tools_.ask(
        with_arguments(launch, has_mode ? std::vector<std::string>{"--list"}
                                        : std::vector<std::string>{"--bench", "--list"}));
    if (listed.outcome.status != 0)
      report_bad_end("listing the benchmarks of " + command_.display, listed,
                     " (--harness none times the process)");
    if (harness_linked_into(Path(launch.directory) / launch.program) == v1::CRITERION)
      launch.arguments.resize(1);
    if (!has_option(launch.arguments, "--bench")) launch.arguments.emplace_back("--bench");
    std::vector<std::string> ids;
    for (const std::string& line : lines_of(listed.output)) {
      if (line.ends_with(": bench") || line.ends_with(": benchmark"))
        ids.push_back(line.substr(0, line.rfind(':')));
    }
    return ids;
  }

  Launch command_;
  HarnessTools tools_;
  std::vector<TestProgram> programs_;
  bool takes_fractions_ = false;  ///< Of a second. Version 0.3 does not.
};

}  // namespace

std::unique_ptr<Harness> make_criterion(const Launch& command, const HarnessTools& tools) {
  return std::make_unique<Criterion>(command, tools);
}

}  // namespace counters::engine
