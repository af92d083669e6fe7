#include "base/command_line.hpp"
#include "base/failure.hpp"
#include "client/commands/commands.hpp"
#include "client/connection/interruption.hpp"
#include "client/connection/leased_work.hpp"
#include "client/options/revision_options.hpp"
#include "client/options/shared_options.hpp"
#include "client/output/output.hpp"
#include "client/remote/forwarding.hpp"
#include "daemon/transport/locations.hpp"
#include "experiments/bisect/bisection.hpp"
#include "proto/metrics.hpp"

namespace counters::client {
namespace {

struct BisectOptions {
  RevisionOptions revisions;
  CommandOptions command;
  v1::CompareSpec verdicts;
  v1::SubmitRequest submit;
};

/// The values of --env may be secrets, so they are left to the user.
std::string explain_line(const BisectOptions& options, const std::string& line,
                         const Elsewhere& elsewhere, const std::string& revisions,
                         const std::string& selection) {
  std::vector<std::string> words{"counterctl", "explain", "--revisions", revisions};
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {option, value});
  };
  for (const std::string& host : elsewhere.hosts) add("--on", host);
  for (const std::string& path : elsewhere.sent) add("--send", path);
  add("--build", options.revisions.build);
  add("--input", options.command.input);
  for (const std::string& prepare : options.command.prepares) add("--prepare", prepare);
  for (const std::string& name : options.submit.spec().command().variables())
    add("--env", name + "=VALUE");
  if (options.command.shell) words.emplace_back("--shell");
  if (options.verdicts.metric() == kInstructions) words.emplace_back("--simulate");
  words.push_back(selection.empty() ? line : line + " " + selection);
  return quote_command(words);
}

std::filesystem::path make_journal_folder(const Destination& destination) {
  std::filesystem::path folder = own_folder(destination, "bisect");
  if (const int error = service::make_directories(folder))
    print_warning(fmt::format("an interrupted search will start again, as {} cannot be made: {}",
                              folder.string(), errno_text(error)));
  return folder;
}

int bisect(const CLI::App& app, BisectOptions& options, Arguments arguments, Link& link) {
  const std::vector<std::string> words = positionals_of(app);
  if (words.size() != 3)
    throw Failure(Failure::kInvalid,
                  "give the older commit, the newer one, and one command in quotes");
  describe_commands(options.command, {command_of_line(words[2], options.command.shell)},
                    options.submit, arguments);
  experiments::keep_trees_apart(arguments.environment);
  v1::RunSpec spec = exclusively(options.submit.spec());
  *spec.mutable_command()->mutable_compare() = options.verdicts;
  const std::vector<std::string>& hosts = arguments.elsewhere.hosts;
  std::optional<HostSession> session;
  experiments::MeasureElsewhere elsewhere;
  if (!hosts.empty()) {
    // A host that cannot be reached must not wait for a build.
    session.emplace(hosts.front());
    elsewhere = [&](const v1::RunSpec& built, const engine::Path& trees, const auto& setting) {
      v1::Run run;
      set_lease_aside(spec, link,
                      [&] { run = measure_on(*session, built, trees, setting, arguments); });
      return run;
    };
  }
  experiments::Bisector bisector({words[0], words[1], options.revisions.build, spec,
                                  make_journal_folder(arguments.destination),
                                  [&](const std::string& revisions, const std::string& selection) {
                                    return explain_line(options, words[2], arguments.elsewhere,
                                                        revisions, selection);
                                  },
                                  hosts.empty() ? "" : hosts.front(), elsewhere});
  v1::Bisection result;
  try {
    work_under_lease(spec, arguments, link,
                     [&](auto& cores, const auto& setting, const auto& progress) {
                       result = std::move(bisector).search({cores, setting, progress});
                     });
  } catch (const Failure& failure) {
    if (failure.code() == Failure::kStopped || failure.code() == Failure::kTimeout)
      print_note("the same command goes on from here");
    throw;
  }
  print_result(result, arguments.format);
  print_warnings(result.warnings(), arguments.format);
  return 0;
}

}  // namespace

Command define_bisect(CLI::App& app, Arguments&) {
  const auto options = std::make_shared<BisectOptions>();
  app.allow_extras();
  add_build_option(app, options->revisions);
  add_verdict_options(app, options->verdicts);
  app.option_defaults()->group(kForCommands);
  add_command_options(app, options->command);
  add_harness_options(app, options->command.harness);
  app.option_defaults()->group("Measuring");
  add_measuring_options(app, *options->submit.mutable_spec());
  remove_options(app, {"--fail-above", "--name", "--allow-new", "--exclusive"});
  app.get_option("--prepare")->description("Run before every execution, unmeasured");
  app.get_option("--cleanup")->description("Run after the last execution of each comparison");
  app.get_option("--budget")->description("Time for each comparison (default: 5s to 15s)");
  app.get_option("--timeout")->description("Stop if the whole search takes longer");
  return [options, &app](const Arguments& arguments, Link& link) {
    return bisect(app, *options, arguments, link);
  };
}

}  // namespace counters::client
