#include "arguments.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "option_values.hpp"
#include "output.hpp"
#include "proto/failure.hpp"
#include "proto/quantities.hpp"

namespace counters::client {
namespace {

using Setter = std::function<void(const std::string&)>;

/// `set` gets each value given, and may throw Failure.
CLI::Option* add_value(CLI::App& app, const std::string& names, const char* type, const char* help,
                       const Setter& set) {
  const std::string name = names.substr(names.rfind(',') + 1);
  const auto set_each = [name, set](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) set(value);
    } catch (const Failure& failure) {
      throw CLI::ValidationError(name, failure.what());
    }
    return true;
  };
  return app.add_option(names, set_each, help)->type_name(type);
}

/// Takes comma-separated values, and may be repeated.
void add_list(CLI::App& app, const std::string& names, const char* type, const char* help,
              const Setter& add) {
  add_value(app, names, type, help, [add](const std::string& list) {
    for (const std::string& item : split_items(list)) add(item);
  })->take_all();
}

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
      app, "--budget", "DURATION", "Time for sampling (default: 1s for each size)",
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

void add_list_options(CLI::App& app, v1::ListRequest& list) {
  add_value(app, "--label", "TEXT", "With exactly this label",
            [&](const std::string& label) { list.set_label(as_text(label)); });
  add_value(app, "--case", "TEXT", "With a case whose name has this in it",
            [&](const std::string& part) { list.set_case_name(as_text(part)); });
  add_list(app, "--state", "LIST", "queued, running, done, failed, cancelled or interrupted",
           [&](const std::string& name) { list.add_states(parse_state(name)); });
  add_value(
      app, "--since", "WHEN", "Submitted from then on: 2026-01-31, 2026-01-31T14:00, or 2h",
      [&](const std::string& when) { *list.mutable_since() = parse_time(when, Day::kStart); });
  add_value(app, "--until", "WHEN", "Submitted before then; a date includes its day",
            [&](const std::string& when) { *list.mutable_until() = parse_time(when, Day::kEnd); });
  add_value(app, "--limit", "N", "At most this many (default: 20)",
            [&](const std::string& count) { list.set_limit(parse_count(count, 1)); });
  add_value(app, "--page", "TOKEN", "Go on where an earlier list ended",
            [&](const std::string& page) { list.set_page(as_text(page)); });
}

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "counterctl " COUNTERS_VERSION);
    app_.require_subcommand(0, 1);
    app_.get_formatter()->column_width(26);
    add_shared_options(app_);
    add_run();
    add_list_options(add_command("list", "List runs, newest first", list_command,
                                 [&](v1::Request& r) { *r.mutable_list() = list_; }),
                     list_);
    add_named("show", "Print a run", show_command, &v1::Request::mutable_get);
    add_named("wait", "Wait for a run to end, and print it", wait_command,
              &v1::Request::mutable_wait);
    add_named("cancel", "Stop a queued or running run", cancel_command,
              &v1::Request::mutable_cancel);
    add_named("delete", "Remove a run that has ended", delete_command,
              &v1::Request::mutable_remove);
    add_command("status", "Show the service, its store and its queue", status_command,
                [](v1::Request& r) { r.mutable_status(); });
    add_events();
    add_command("doctor", "Say what this machine can count, and what disturbs it", doctor_command,
                [](v1::Request& r) { r.mutable_doctor(); });
  }

  std::variant<Arguments, int> parse(int argc, char** argv) && {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() == 0) return app_.exit(error);
      const std::vector<CLI::App*> chosen = app_.get_subcommands();
      print_error(fmt::format("{}; see counterctl {}--help", error.what(),
                              chosen.empty() ? "" : chosen.front()->get_name() + " "));
      return kExitUsage;
    }
    if (arguments_.command != nullptr) return std::move(arguments_);
    fmt::print(stderr, "{}", app_.help());
    return kExitUsage;
  }

 private:
  void add_shared_options(CLI::App& app) {
    Destination& to = arguments_.destination;
    add_value(app, "--socket", "PATH", "The daemon to talk to ($COUNTERS_SOCKET)",
              [&](const std::string& path) { to.socket = as_path(path); });
    add_value(app, "--state-dir", "DIR", "Use this store, without a daemon ($COUNTERS_STATE_DIR)",
              [&](const std::string& path) { to.state_dir = as_path(path); });
    add_value(app, "--format", "FORMAT", "table (default), json, csv or markdown",
              [&](const std::string& name) { arguments_.format = parse_format(name); });
    app.add_flag_callback(
        "--json", [&] { arguments_.format = Format::kJson; }, "--format json");
  }

  CLI::App& add_command(const char* name, const char* help, Command command,
                        const std::function<void(v1::Request&)>& make_request) {
    CLI::App& app = *app_.add_subcommand(name, help);
    add_shared_options(app);
    app.callback([this, command, make_request] {
      arguments_.command = command;
      make_request(arguments_.request);
    });
    return app;
  }

  void add_named(const char* name, const char* help, Command command,
                 v1::RunName* (v1::Request::*field)()) {
    CLI::App& app = add_command(
        name, help, command, [this, field](v1::Request& r) { (r.*field)()->set_name(run_name_); });
    add_value(app, "RUN", "", "The start of its id, or last", [&](const std::string& text) {
      run_name_ = as_text(text);
    })->required();
  }

  void add_run() {
    CLI::App& app = add_command("run", "Measure a workload", run_command,
                                [&](v1::Request& r) { *r.mutable_submit() = submit_; });
    add_value(app, "WORKLOAD", "", "sum", [](const std::string& name) {
      if (name != "sum")
        throw Failure(v1::Error::INVALID, "unknown workload '{}'; there is sum", name);
    })->required();
    add_sum_options(app, *submit_.mutable_spec()->mutable_sum());
    add_measuring_options(app, *submit_.mutable_spec());
    add_value(app, "--label", "TEXT", "A name to find the run by",
              [&](const std::string& label) { submit_.set_label(as_text(label)); });
    app.add_flag_callback(
        "--detach", [&] { submit_.set_detach(true); },
        "Queue it with the daemon, print its id and return");
  }

  void add_events() {
    CLI::App& app =
        add_command("events", "List events, and whether each can be counted", events_command,
                    [&](v1::Request& r) { *r.mutable_events() = events_; });
    add_value(app, "PATTERN", "", "Part of a name; also searches the CPU's native events",
              [&](const std::string& pattern) { events_.set_pattern(as_text(pattern)); });
    app.add_flag_callback(
        "--native", [&] { events_.set_native(true); }, "Include all of the CPU's native events");
  }

  CLI::App app_{"Counts what code costs: cycles, instructions, IPC and page faults.", "counterctl"};
  Arguments arguments_;
  v1::SubmitRequest submit_;
  v1::ListRequest list_;
  v1::EventsRequest events_;
  std::string run_name_;
};

}  // namespace

std::variant<Arguments, int> parse_arguments(int argc, char** argv) {
  return Parser().parse(argc, argv);
}

}  // namespace counters::client
