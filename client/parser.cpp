#include "client/parser.hpp"

#include <fmt/format.h>

#include "base/failure.hpp"
#include "base/help_layout.hpp"
#include "client/commands/commands.hpp"
#include "client/options/elsewhere_options.hpp"
#include "client/options/option_values.hpp"
#include "client/output/output.hpp"

namespace counters::client {
namespace {

struct Subcommand {
  const char* name;
  const char* help;
  DefineCommand* define;
  /// The end of the usage line, for a subcommand that takes commands to measure. CLI11 cannot write
  /// this part, because the commands are not declared as positionals.
  const char* operands = nullptr;
};

constexpr Subcommand kSubcommands[] = {
    {"run", "Measure a command, a suite, a running process or the built-in sum", define_run,
     "sum | --suite FILE | --pid PID | -- COMMAND [ARG...]"},
    {"compare", "Measure commands together, and judge them against the first", define_compare,
     "'COMMAND' 'COMMAND'... | --revisions BASE,NEW 'COMMAND' | --suite FILE"},
    {"bisect", "Find the commits that made a command slower or faster", define_bisect,
     "GOOD BAD 'COMMAND'"},
    {"diff", "Judge separately measured results against the first", define_diff},
    {"history", "Follow a case across labels and commits", define_history},
    {"report", "Write a page with plots: of a run, a diff or a history", define_report},
    {"matrix", "Build with each combination of settings, and rank the builds", define_matrix,
     "--set NAME=A,B --build TEMPLATE 'COMMAND'"},
    {"flags", "Find the few compiler flags that make the difference", define_flags,
     "--try FLAGS --build TEMPLATE 'COMMAND'"},
    {"explain", "Show where the time goes, or what differs between two commands", define_explain,
     "'COMMAND' ['COMMAND'] | --pid PID"},
    {"list", "List runs, newest first", define_list},
    {"show", "Print a run", define_show},
    {"wait", "Wait for a run to end, and print it", define_wait},
    {"cancel", "Stop a queued or running run", define_cancel},
    {"delete", "Remove a run that has ended", define_delete},
    {"import", "Store results from other tools or machines", define_import},
    {"export", "Write stored runs to a file", define_export},
    {"status", "Show the service, its store and its queue", define_status},
    {"events", "List events, and whether each can be counted", define_events},
    {"doctor", "Say what this machine can count, and what disturbs it", define_doctor}};

std::shared_ptr<HelpLayout> make_help_layout() {
  std::map<std::string, std::string> operands;
  for (const Subcommand& each : kSubcommands) {
    if (each.operands != nullptr) operands[each.name] = each.operands;
  }
  return std::make_shared<HelpLayout>(26, std::move(operands));
}

class Parser {
 public:
  explicit Parser(const remote::Task* task) {
    arguments_.task = task;
    app_.set_version_flag("--version", "counterctl " COUNTERS_VERSION);
    app_.require_subcommand(0, 1);
    app_.formatter(make_help_layout());
    add_shared_options(app_);
    // It comes before the subcommands' own callbacks.
    app_.parse_complete_callback([this] {
      for (const CLI::App* chosen : app_.get_subcommands())
        finish_elsewhere_options(*chosen, arguments_);
    });
    for (const Subcommand& each : kSubcommands) {
      CLI::App* app = app_.add_subcommand(each.name, each.help);
      add_shared_options(*app);
      commands_[app] = each.define(*app, arguments_);
    }
  }

  std::variant<Arguments, int> parse(std::vector<std::string> words) {
    arguments_.words = words;
    if (!words.empty() && words.front() == "help") {
      // `help run` is `run --help`.
      words.front() = "--help";
      if (words.size() > 1) std::swap(words[0], words[1]);
    }
    // The arguments after `--` belong to the measured command, so CLI11 must not see or change
    // them.
    const auto dashes = std::ranges::find(words, "--");
    if (dashes != words.end()) arguments_.after_dashes.emplace(dashes + 1, words.end());
    try {
      app_.parse(std::vector<std::string>(std::reverse_iterator(dashes), words.rend()));
      if (arguments_.after_dashes) throw Failure(Failure::kInvalid, "only run and compare take --");
      if (arguments_.format == Format::kGo && !app_.got_subcommand("export")) {
        throw Failure(Failure::kInvalid, "only export writes Go's format");
      }
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    } catch (const std::runtime_error& error) {
      const std::vector<CLI::App*> chosen = app_.get_subcommands();
      print_error(fmt::format("{}; see counterctl {}--help", error.what(),
                              chosen.empty() ? "" : chosen.front()->get_name() + " "));
      return kExitUsage;
    }
    if (app_.get_subcommands().empty()) {
      fmt::print(stderr, "{}", app_.help());
      return kExitUsage;
    }
    arguments_.command = commands_.at(app_.get_subcommands().front());
    return std::move(arguments_);
  }

 private:
  void add_shared_options(CLI::App& app) {
    const std::string own_group = app.option_defaults()->get_group();
    app.option_defaults()->group(HelpLayout::kSharedGroup);
    Destination& to = arguments_.destination;
    add_value(app, "--socket", "PATH", "The daemon to talk to ($COUNTERS_SOCKET)",
              [&](const std::string& path) { to.socket = as_path(path); });
    add_value(app, "--state-dir", "DIR", "Use this store, without a daemon ($COUNTERS_STATE_DIR)",
              [&](const std::string& path) { to.state_dir = as_path(path); });
    add_value(app, "--format", "FORMAT", "table (default), json, csv or markdown",
              [&](const std::string& name) { arguments_.format = parse_format(name); });
    app.add_flag_callback(
        "--json", [&] { arguments_.format = Format::kJson; }, "--format json");
    app.add_flag_callback(
        "--verbose", [&] { arguments_.is_verbose = true; },
        "Show the rows and notes that are left out by default");
    add_elsewhere_options(app, arguments_.elsewhere);
    app.option_defaults()->group(own_group);
  }

  CLI::App app_{"Measures, compares and explains what code costs in time, cycles and instructions.",
                "counterctl"};
  Arguments arguments_;
  std::map<const CLI::App*, Command> commands_;
};

}  // namespace

std::variant<Arguments, int> parse_arguments(std::vector<std::string> words,
                                             const remote::Task* task) {
  const auto parser = std::make_shared<Parser>(task);
  std::variant<Arguments, int> parsed = parser->parse(std::move(words));
  if (auto* arguments = std::get_if<Arguments>(&parsed)) arguments->parser = parser;
  return parsed;
}

}  // namespace counters::client
