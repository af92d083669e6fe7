#include "arguments.hpp"

#include <fmt/format.h>

#include "commands.hpp"
#include "measure_options.hpp"
#include "option_values.hpp"
#include "output.hpp"
#include "proto/failure.hpp"
#include "proto/help_layout.hpp"
#include "result_commands.hpp"
#include "why_commands.hpp"

namespace counters::client {
namespace {

void add_list_options(CLI::App& app, v1::ListRequest& list) {
  add_value(app, "--label", "TEXT", "With exactly this label",
            [&](const std::string& label) { list.set_label(as_text(label)); });
  add_value(app, "--case", "TEXT", "With a case whose name has this in it",
            [&](const std::string& part) { list.set_case_name(as_text(part)); });
  add_list(app, "--state", "LIST", "queued, running, done, failed, cancelled or interrupted",
           [&](const std::string& name) { list.add_states(parse_state(name)); });
  add_time_options(app, list);
  add_value(app, "--limit", "N", "At most this many (default: 20)",
            [&](const std::string& count) { list.set_limit(parse_count(count, 1)); });
  add_value(app, "--page", "TOKEN", "Go on where an earlier list ended",
            [&](const std::string& page) { list.set_page(as_text(page)); });
}

/// Commands are no declared positionals, so the usage lines would leave them out.
std::map<std::string, std::string> usage_operands() {
  return {{"run", "sum | --suite FILE | -- COMMAND [ARG...]"},
          {"compare", "'COMMAND' 'COMMAND'... | --suite FILE"},
          {"matrix", "--set NAME=A,B --build TEMPLATE 'COMMAND'"},
          {"flags", "--try FLAGS --build TEMPLATE 'COMMAND'"},
          {"explain", "'COMMAND' ['COMMAND']"}};
}

class Parser {
 public:
  Parser() {
    app_.set_version_flag("--version", "counterctl " COUNTERS_VERSION);
    app_.require_subcommand(0, 1);
    app_.formatter(std::make_shared<HelpLayout>(26, usage_operands()));
    add_shared_options(app_);
    add_measuring();
    add_defined("diff", "Judge results of different times against the first", define_diff);
    add_defined("history", "Follow a case across labels and commits", define_history);
    add_defined("report", "Write a page with plots: of a run, a diff or a history", define_report);
    add_defined("matrix", "Build with each combination of settings, and rank the builds",
                define_matrix);
    add_defined("flags", "Find the few compiler flags that make the difference", define_flags);
    add_defined("explain", "Show the cost of each function, or what differs between two commands",
                define_explain);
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
    add_defined("import", "Store results from other tools or machines", define_import);
    add_defined("export", "Write stored runs to a file", define_export);
    add_command("status", "Show the service, its store and its queue", status_command,
                [](v1::Request& r) { r.mutable_status(); });
    add_events();
    add_doctor();
  }

  std::variant<Arguments, int> parse(int argc, char** argv) {
    if (argc > 1 && argv[1] == std::string_view("help")) {
      // `help run` is `run --help`.
      argv[1] = help_flag_.data();
      std::rotate(argv + 1, argv + 2, argv + std::min(argc, 3));
    }
    // What follows the dashes is the command's, byte for byte.
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    if (dashes != argv + argc) after_dashes_.emplace(dashes + 1, argv + argc);
    try {
      app_.parse(static_cast<int>(dashes - argv), argv);
      if (after_dashes_) throw Failure(v1::Error::INVALID, "only run and compare take --");
      if (arguments_.format == Format::kGo && !app_.got_subcommand("export")) {
        throw Failure(v1::Error::INVALID, "only export writes Go's format");
      }
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const std::runtime_error& error) {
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

  CLI::App& add_command(const char* name, const char* help, const Command& command,
                        const std::function<void(v1::Request&)>& make_request) {
    CLI::App& app = *app_.add_subcommand(name, help);
    add_shared_options(app);
    app.callback([this, command, make_request] {
      arguments_.command = command;
      make_request(arguments_.request);
    });
    return app;
  }

  void add_defined(const char* name, const char* help, Command (*define)(CLI::App&)) {
    CLI::App& app = *app_.add_subcommand(name, help);
    add_shared_options(app);
    app.callback([this, command = define(app)] { arguments_.command = command; });
  }

  void add_named(const char* name, const char* help, const Command& command,
                 v1::RunName* (v1::Request::*field)()) {
    CLI::App& app = add_command(
        name, help, command, [this, field](v1::Request& r) { (r.*field)()->set_name(run_name_); });
    add_value(app, "RUN", "", "The start of its id, or last", [&](const std::string& text) {
      run_name_ = as_text(text);
    })->required();
  }

  void add_measuring() {
    CLI::App& run = add_command("run", "Measure a command, a suite or the built-in sum",
                                run_command, [&](v1::Request&) {
                                  measure_.finish_run(*app_.get_subcommand("run"),
                                                      std::exchange(after_dashes_, {}), arguments_);
                                });
    measure_.add_to_run(run);
    CLI::App& compare =
        add_command("compare", "Measure commands together, and judge them against the first",
                    compare_command, [&](v1::Request&) {
                      measure_.finish_compare(*app_.get_subcommand("compare"),
                                              std::exchange(after_dashes_, {}), arguments_);
                    });
    measure_.add_to_compare(compare);
  }

  void add_doctor() {
    add_command("doctor", "Say what this machine can count, and what disturbs it", doctor_command,
                [this](v1::Request& r) { verifies_ ? r.mutable_verify() : r.mutable_doctor(); })
        .add_flag("--verify", verifies_, "Check the counters against loops of known length");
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

  CLI::App app_{"Measures, compares and explains what code costs in time, cycles and instructions.",
                "counterctl"};
  Arguments arguments_;
  MeasureOptions measure_;
  AfterDashes after_dashes_;
  v1::ListRequest list_;
  bool verifies_ = false;
  v1::EventsRequest events_;
  std::string run_name_;
  std::string help_flag_ = "--help";
};

}  // namespace

std::variant<Arguments, int> parse_arguments(int argc, char** argv) {
  const auto parser = std::make_shared<Parser>();
  std::variant<Arguments, int> parsed = parser->parse(argc, argv);
  if (auto* arguments = std::get_if<Arguments>(&parsed)) arguments->parser = parser;
  return parsed;
}

}  // namespace counters::client
