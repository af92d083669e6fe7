#include "measure_options.hpp"

#include "option_values.hpp"
#include "proto/failure.hpp"
#include "proto/quantities.hpp"

namespace counters::client {
namespace {

constexpr char kForSum[] = "For sum";
constexpr char kForCommands[] = "For commands";
constexpr char kForSuites[] = "For suites";

void add_sum_options(CLI::App& app, v1::SumSpec& sum) {
  add_list(app, "--variant", "LIST",
           "unoptimized, checked, scalar, auto, sse4, avx2, avx512, neon or simd (default: all "
           "that this CPU runs)",
           [&](const std::string& name) { sum.add_variants(as_text(name)); });
  add_value(app, "--type", "TYPE", "u8 (default), u32, u64, f32 or f64",
            [&](const std::string& name) { sum.set_type(as_text(name)); });
  add_list(app, "--size", "LIST", "Bytes; K, M and G are powers of 1024 (default: 256K)",
           [&](const std::string& size) { sum.add_sizes(parse_size(size)); });
  add_value(app, "--fill", "FILL", "random (default), ones, or zero for untouched pages",
            [&](const std::string& name) { sum.set_fill(as_text(name)); });
  add_value(app, "--threads", "N", "Split the sum over this many cores",
            [&](const std::string& count) { sum.set_threads(parse_count(count, 1)); });
}

void add_measuring_options(CLI::App& app, v1::RunSpec& spec) {
  add_value(app, "-e,--events", "LIST", "What to count (default: cycles,instructions,page-faults)",
            [&](const std::string& list) { spec.add_events(as_text(list)); })
      ->take_all();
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
  add_value(app, "--cores", "N", "Take this many physical cores",
            [&](const std::string& count) { placement.set_cores(parse_count(count, 1)); });
  app.add_flag_callback(
      "--exclusive", [&] { placement.set_exclusive(true); },
      "Wait until no other run is on the machine, and keep it so");
  app.add_flag_callback(
      "--strict", [&] { spec.set_strict(true); }, "Fail if the machine is unsteady");
}

void add_command_options(CLI::App& app, CommandOptions& options) {
  add_value(app, "--name", "TEXT", "What to call the command; once for each",
            [&](const std::string& name) { options.names.push_back(as_text(name)); })
      ->take_all();
  add_value(app, "--prepare", "COMMAND",
            "Run before every execution, unmeasured; once, or once for each",
            [&](const std::string& line) { options.prepares.push_back(line); })
      ->take_all();
  add_value(app, "--input", "FILE", "Standard input of every execution (default: none)",
            [&](const std::string& path) { options.input = as_path(path); });
  add_value(app, "--env", "NAME=VALUE", "Set a variable; may be repeated. The value is not stored",
            [&](const std::string& variable) { options.variables.push_back(variable); })
      ->take_all();
  app.add_flag("--shell", options.shell, "Run commands with /bin/sh -c, which is measured too");
  app.add_flag("--show-output", options.show_output, "Let the command's output through");
  app.add_flag("--ignore-failure", options.ignore_failure, "Accept any exit status or signal");
}

/// Throws for the options that do not go with the answer.
bool has_suite(const CLI::App& app) {
  if (app.count("--suite") == 0) {
    refuse_options(app, {"--set", "--case"}, "anything but a --suite");
    return false;
  }
  refuse_options(app, {"--name", "--prepare", "--input", "--shell"}, "a suite, whose file says it");
  return true;
}

std::vector<std::string> positionals_of(const CLI::App& app) {
  std::vector<std::string> words = app.remaining();
  for (const std::string& word : words) {
    if (word.starts_with('-')) throw Failure(v1::Error::INVALID, "unknown option {}", word);
  }
  return words;
}

}  // namespace

void add_verdict_options(CLI::App& app, v1::CompareSpec& spec) {
  add_value(app, "--metric", "NAME",
            "What decides: wall-time (default), user-time, system-time, max-rss, ipc or an event",
            [&](const std::string& name) { spec.set_metric(as_text(name)); });
  add_value(app, "--margin", "PERCENT", "A smaller change does not count (default: 1%)",
            [&](const std::string& share) { spec.set_margin(parse_percent(share)); });
  add_value(app, "--fail-above", "PERCENT",
            "Exit with 3 if worse by more than this, and with 4 if that is not ruled out",
            [&](const std::string& share) { spec.set_fail_above(parse_percent(share)); });
}

void MeasureOptions::add_common(CLI::App& app) {
  app.option_defaults()->group(kForSuites);
  add_value(app, "--suite", "FILE", "Measure the benchmarks of this TOML file",
            [&](const std::string& path) { suite_.file = as_path(path); });
  add_value(app, "--set", "NAME=A,B",
            "Values for {NAME}; may be repeated. Write a comma in one as \\,",
            [&](const std::string& text) { experiments::add_setting(suite_.settings, text); })
      ->take_all();
  add_value(app, "--case", "TEXT", "Only benchmarks with this in their name; may be repeated",
            [&](const std::string& part) { suite_.cases.push_back(part); })
      ->take_all();
  app.option_defaults()->group(kForCommands);
  add_command_options(app, command_);
  app.option_defaults()->group("Measuring");
  add_measuring_options(app, *submit_.mutable_spec());
  add_value(app, "--label", "TEXT", "A name to find the run by",
            [&](const std::string& label) { submit_.set_label(as_text(label)); });
  app.add_flag_callback(
      "--detach", [&] { submit_.set_detach(true); },
      "Queue it with the daemon, print its id and return");
}

void MeasureOptions::add_to_run(CLI::App& app) {
  add_value(app, "WORKLOAD", "", "sum; or after all options, -- COMMAND [ARG...]",
            [&](const std::string& name) { workload_ = name; });
  app.allow_extras();
  app.option_defaults()->group(kForSum);
  add_sum_options(app, sum_);
  add_common(app);
}

void MeasureOptions::add_to_compare(CLI::App& app) {
  // As a positional, a command in brackets would be taken for a list.
  app.allow_extras();
  add_verdict_options(app, compare_);
  add_common(app);
}

void MeasureOptions::finish_run(const CLI::App& app, const AfterDashes& command,
                                Arguments& arguments) {
  const std::vector<std::string> extra = positionals_of(app);
  if (workload_ && *workload_ != "sum") {
    throw Failure(v1::Error::INVALID,
                  "unknown workload '{0}'; there is sum, or for a command: counterctl run -- {0}",
                  *workload_);
  }
  if (!extra.empty()) throw Failure(v1::Error::INVALID, "'{}' was not expected", extra.front());
  if (int(workload_.has_value()) + int(command.has_value()) + int(has_suite(app)) != 1) {
    throw Failure(v1::Error::INVALID,
                  "give one workload: sum, --suite FILE, or -- COMMAND [ARG...]");
  }
  const char* other = workload_ ? kForCommands : kForSum;
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() == 0 || option->get_group() != other) continue;
    throw Failure(v1::Error::INVALID, "{} does not apply to {}", option->get_name(),
                  workload_ ? "sum" : "a command");
  }
  if (command) {
    describe_commands(command_, {command_of_arguments(*command, command_.shell)}, submit_,
                      arguments);
  } else if (has_suite(app)) {
    describe_suite(command_, suite_, submit_, arguments);
  } else {
    *submit_.mutable_spec()->mutable_sum() = sum_;
  }
  *arguments.request.mutable_submit() = submit_;
}

void MeasureOptions::finish_compare(const CLI::App& app, const AfterDashes& more,
                                    Arguments& arguments) {
  std::vector<std::string> lines = positionals_of(app);
  if (more) lines.insert(lines.end(), more->begin(), more->end());
  if (has_suite(app)) {
    if (!lines.empty()) throw Failure(v1::Error::INVALID, "give either commands or --suite");
    *suite_.common.mutable_command()->mutable_compare() = compare_;
    describe_suite(command_, suite_, submit_, arguments);
    *arguments.request.mutable_submit() = submit_;
    return;
  }
  if (lines.size() < 2) {
    throw Failure(v1::Error::INVALID,
                  "give two or more commands, each in quotes; the first is the baseline");
  }
  std::vector<v1::Command> commands(lines.size());
  std::ranges::transform(lines, commands.begin(), [&](const std::string& line) {
    return command_of_line(line, command_.shell);
  });
  describe_commands(command_, commands, submit_, arguments);
  *submit_.mutable_spec()->mutable_command()->mutable_compare() = compare_;
  *arguments.request.mutable_submit() = submit_;
}

}  // namespace counters::client
