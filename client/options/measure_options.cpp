#include "client/options/measure_options.hpp"

#include "base/failure.hpp"
#include "base/quantities.hpp"
#include "client/options/option_values.hpp"
#include "client/options/shared_options.hpp"
#include "proto/times.hpp"

namespace counters::client {
namespace {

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

/// Whether --suite was given. If so, throws for an option that conflicts with it.
bool has_suite(const CLI::App& app) {
  if (app.count("--suite") == 0) return false;
  refuse_options(app, {"--name", "--prepare", "--cleanup", "--input", "--shell"},
                 "a suite; set it in the suite's file");
  return true;
}

}  // namespace

void MeasureOptions::add_common(CLI::App& app) {
  app.option_defaults()->group(kForSuites);
  add_value(app, "--suite", "FILE", "Measure the benchmarks of this TOML file",
            [&](const std::string& path) { suite_.file = as_path(path); });
  app.option_defaults()->group(kForCommands);
  add_value(app, "--set", "NAME=A,B",
            "Values for {NAME}, or a range: level=1..9. May be repeated. Write a comma as \\,",
            [&](const std::string& text) { experiments::add_setting(suite_.settings, text); })
      ->take_all();
  add_command_options(app, command_);
  add_harness_options(app, command_.harness);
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
  app.option_defaults()->group(kForProcesses);
  add_pid_option(app, *submit_.mutable_spec());
  add_value(app, "--interval", "DURATION", "Print the counts this often, and keep them for a plot",
            [&](const std::string& time) {
              if (parse_duration(time) < std::chrono::milliseconds(10))
                throw Failure(Failure::kInvalid, "an interval is at least 10ms");
              *submit_.mutable_spec()->mutable_observed()->mutable_interval() =
                  to_proto(parse_duration(time));
            })
      ->needs("--pid");
  add_common(app);
  remove_options(app, {"--allow-new"});
  app.get_option("--name")->description("What to call the command");
  app.get_option("--prepare")->description("Run before every execution, unmeasured");
  app.get_option("--cleanup")->description("Run after the last execution");
}

void MeasureOptions::add_to_compare(CLI::App& app) {
  // Take the commands as extras: CLI11 would parse a declared positional in brackets as a list.
  app.allow_extras();
  add_verdict_options(app, compare_);
  add_revision_options(app, revisions_);
  add_common(app);
}

void MeasureOptions::finish_run(const CLI::App& app, Arguments& arguments) {
  const auto command = std::exchange(arguments.after_dashes, {});
  const std::vector<std::string> extra = positionals_of(app);
  if (workload_ && *workload_ != "sum") {
    throw Failure(Failure::kInvalid,
                  "unknown workload '{0}'; there is sum, or for a command: counterctl run -- {0}",
                  *workload_);
  }
  if (!extra.empty()) throw Failure(Failure::kInvalid, "'{}' was not expected", extra.front());
  if (int(workload_.has_value()) + int(command.has_value()) + int(has_suite(app)) +
          int(submit_.spec().has_observed()) !=
      1) {
    throw Failure(Failure::kInvalid,
                  "give one workload: sum, --suite FILE, --pid PID, or -- COMMAND [ARG...]");
  }
  if (submit_.spec().has_observed()) return check_pid_options(app, submit_.spec());
  const char* other = workload_ ? kForCommands : kForSum;
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() == 0 || option->get_group() != other) continue;
    throw Failure(Failure::kInvalid, "{} does not apply to {}", option->get_name(),
                  workload_ ? "sum" : "a command");
  }
  if (command && !suite_.settings.empty()) {
    describe_suite(command_, suite_, template_of_arguments(*command, command_.shell), submit_,
                   arguments);
  } else if (command) {
    describe_commands(command_, {command_of_arguments(*command, command_.shell)}, submit_,
                      arguments);
  } else if (has_suite(app)) {
    describe_suite(command_, suite_, std::nullopt, submit_, arguments);
  } else {
    *submit_.mutable_spec()->mutable_sum() = sum_;
  }
}

void MeasureOptions::describe_for_revisions(const CLI::App& app,
                                            const std::vector<std::string>& lines,
                                            Arguments& arguments) {
  refuse_options(app, {"--detach"}, "--revisions, whose trees go when counterctl ends");
  if (lines.size() != (has_suite(app) ? 0 : 1)) {
    throw Failure(Failure::kInvalid, "with --revisions, give one command in quotes, or --suite");
  }
  v1::RunSpec& spec = *submit_.mutable_spec();
  if (has_suite(app) || !suite_.settings.empty()) {
    std::optional<experiments::CommandTemplate> command;
    if (!lines.empty()) command.emplace(lines.front(), command_.shell);
    describe_suite(command_, suite_, command, submit_, arguments);
    for (v1::RunSpec& benchmark : *spec.mutable_suite()->mutable_benchmarks())
      *benchmark.mutable_command()->mutable_compare() = compare_;
  } else {
    describe_commands(command_, {command_of_line(lines.front(), command_.shell)}, submit_,
                      arguments);
    *spec.mutable_command()->mutable_compare() = compare_;
  }
}

void MeasureOptions::finish_compare(const CLI::App& app, Arguments& arguments) {
  const auto more = std::exchange(arguments.after_dashes, {});
  std::vector<std::string> lines = positionals_of(app);
  if (more) lines.insert(lines.end(), more->begin(), more->end());
  if (has_revisions(app, revisions_)) return describe_for_revisions(app, lines, arguments);
  if (has_suite(app) || !suite_.settings.empty()) {
    std::optional<experiments::CommandTemplate> command;
    if (has_suite(app)) {
      if (!lines.empty()) throw Failure(Failure::kInvalid, "give either commands or --suite");
    } else if (lines.size() == 1) {
      command.emplace(lines.front(), command_.shell);
    } else {
      throw Failure(
          Failure::kInvalid,
          "with --set, give one command in quotes; it is compared across the values of --set");
    }
    *suite_.common.mutable_command()->mutable_compare() = compare_;
    describe_suite(command_, suite_, command, submit_, arguments);
    return;
  }
  if (lines.size() < 2) {
    throw Failure(Failure::kInvalid,
                  "give two or more commands, each in quotes; the first is the baseline");
  }
  std::vector<v1::Command> commands(lines.size());
  std::ranges::transform(lines, commands.begin(), [&](const std::string& line) {
    return command_of_line(line, command_.shell);
  });
  describe_commands(command_, commands, submit_, arguments);
  *submit_.mutable_spec()->mutable_command()->mutable_compare() = compare_;
}

}  // namespace counters::client
