#include "client/options/shared_options.hpp"

#include "base/failure.hpp"
#include "base/quantities.hpp"
#include "client/options/option_values.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::client {

void add_measuring_options(CLI::App& app, v1::RunSpec& spec) {
  add_value(app, "-e,--events", "LIST", "What to count (default: cycles,instructions,page-faults)",
            [&](const std::string& list) { spec.add_events(as_text(list)); })
      ->take_all();
  add_list(app, "--metrics", "LIST", "Derived metrics from a PMU: topdown, cache, branch or tlb",
           [&](const std::string& set) { spec.add_metrics(as_text(set)); });
  add_value(app, "-r,--repeat", "N", "Samples of each case, in place of the budget",
            [&](const std::string& count) { spec.set_repeat(parse_count(count, 1)); });
  add_value(app, "--warmup", "N", "Rounds that are not recorded",
            [&](const std::string& count) { spec.set_warmup(parse_count(count, 0)); });
  add_value(
      app, "--budget", "DURATION",
      "Time for sampling (default: 1s a size, 2s for a command, at most 10s a comparison)",
      [&](const std::string& time) { *spec.mutable_budget() = to_proto(parse_duration(time)); });
  add_value(
      app, "--timeout", "DURATION", "Fail if executing takes longer",
      [&](const std::string& time) { *spec.mutable_timeout() = to_proto(parse_duration(time)); });
  v1::Placement& placement = *spec.mutable_placement();
  add_value(app, "--cpu", "LIST", "Run on these CPUs: 3 or 2,4-5", [&](const std::string& list) {
    for (const int cpu : parse_cpu_list(list)) placement.add_cpus(cpu);
  });
  add_value(app, "--cores", "N",
            "Take this many physical cores (default: one, or all for a parallel command)",
            [&](const std::string& count) { placement.set_cores(parse_count(count, 1)); });
  app.add_flag_callback(
      "--exclusive", [&] { placement.set_exclusive(true); },
      "Wait until no other run is on the machine, and keep it so");
  app.add_flag_callback(
      "--strict", [&] { spec.set_strict(true); }, "Fail if the machine is unsteady");
  app.add_flag_callback(
      "--simulate", [&] { spec.set_simulate(true); },
      "Count a command's instructions apart from the timing, however long that takes");
  app.add_flag_callback(
      "--no-simulate", [&] { spec.set_no_simulate(true); },
      "Make no extra executions to count instructions without a PMU");
}

void add_pid_option(CLI::App& app, v1::RunSpec& spec) {
  add_value(app, "--pid", "PID", "Watch this process until --budget, Ctrl-C or its end",
            [&](const std::string& id) { spec.mutable_observed()->set_pid(parse_count(id, 1)); });
}

void check_pid_options(const CLI::App& app, const v1::RunSpec& spec) {
  for (const CLI::Option* option : app.get_options()) {
    const std::string& group = option->get_group();
    if (option->count() > 0 && (group == kForSum || group == kForCommands || group == kForSuites))
      throw Failure(Failure::kInvalid, "{} does not apply to --pid", option->get_name());
  }
  for (const char* name :
       {"--repeat", "--warmup", "--timeout", "--cpu", "--cores", "--exclusive", "--strict",
        "--simulate", "--no-simulate", "--detach", "--revisions", "--build"}) {
    if (app.get_option_no_throw(name) != nullptr)
      refuse_options(app, {name}, "--pid, which leaves the process as it is");
  }
  if (spec.has_budget() && from_proto(spec.budget()).count() <= 0)
    throw Failure(Failure::kInvalid, "the budget must be longer than zero");
}

void add_command_options(CLI::App& app, CommandOptions& options) {
  add_value(app, "--name", "TEXT", "What to call the command; give one for each",
            [&](const std::string& name) { options.names.push_back(as_text(name)); })
      ->take_all();
  add_value(app, "--prepare", "COMMAND",
            "Run before every execution, unmeasured; give one, or one for each command",
            [&](const std::string& line) { options.prepares.push_back(line); })
      ->take_all();
  add_value(app, "--cleanup", "COMMAND",
            "Run after the last execution; give one, or one for each command",
            [&](const std::string& line) { options.cleanups.push_back(line); })
      ->take_all();
  add_value(app, "--output", "WHERE", "Standard output: pipe (default), null or a FILE",
            [&](const std::string& choice) { options.output = as_path(choice); });
  add_value(app, "--input", "FILE", "Standard input of every execution (default: none)",
            [&](const std::string& path) { options.input = as_path(path); });
  add_value(app, "--env", "NAME=VALUE", "Set a variable; may be repeated. The value is not stored",
            [&](const std::string& variable) { options.variables.push_back(variable); })
      ->take_all();
  app.add_flag("--shell", options.shell, "Run commands with /bin/sh -c, which is measured too");
  app.add_flag("--show-output", options.show_output, "Let the command's output through");
  app.add_flag("--ignore-failure", options.ignore_failure, "Accept any exit status or signal");
}

void add_harness_options(CLI::App& app, v1::HarnessSpec& spec) {
  add_value(app, "--harness", "KIND",
            "auto (default), google, go, criterion, pytest, or none to time the process",
            [&](const std::string& word) { spec.set_kind(parse_harness(word)); });
  add_value(app, "--case", "TEXT", "Only benchmarks with this in their name; may be repeated",
            [&](const std::string& part) { spec.add_cases(as_text(part)); })
      ->take_all();
  add_value(
      app, "--slice", "DURATION",
      "How long a harness times a benchmark at once (default: from 2ms)",
      [&](const std::string& time) { *spec.mutable_slice() = to_proto(parse_duration(time)); });
  app.add_flag_callback(
      "--allow-new", [&] { spec.set_allow_new(true); },
      "Let a gate pass although the baseline lacks a benchmark");
}

std::vector<std::string> positionals_of(const CLI::App& app) {
  std::vector<std::string> words = app.remaining();
  for (const std::string& word : words) {
    if (word.starts_with('-')) throw Failure(Failure::kInvalid, "unknown option {}", word);
  }
  return words;
}

void add_verdict_options(CLI::App& app, v1::CompareSpec& spec) {
  add_value(app, "--metric", "NAME",
            "What decides: wall-time (default), user-time, system-time, max-rss, ipc, frequency, "
            "an event or a harness's own figure",
            [&](const std::string& name) { spec.set_metric(as_text(name)); });
  add_value(app, "--margin", "PERCENT", "A smaller change does not count (default: 1%)",
            [&](const std::string& share) { spec.set_margin(parse_percent(share)); });
  add_value(app, "--fail-above", "PERCENT",
            "Exit with 3 if worse by more than this, and with 4 if that is not ruled out",
            [&](const std::string& share) { spec.set_fail_above(parse_percent(share)); });
}

void remove_options(CLI::App& app, std::initializer_list<const char*> names) {
  for (const char* name : names) app.remove_option(app.get_option(name));
}

}  // namespace counters::client
