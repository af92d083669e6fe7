#include <unistd.h>

#include "base/failure.hpp"
#include "client/commands/commands.hpp"
#include "client/commands/observing.hpp"
#include "client/commands/revision_builds.hpp"
#include "client/connection/leased_work.hpp"
#include "client/options/option_values.hpp"
#include "client/options/shared_options.hpp"
#include "client/output/output.hpp"
#include "client/remote/forwarding.hpp"
#include "engine/workloads/command/core_choice.hpp"
#include "profile/explain.hpp"
#include "profile/recording/recorders.hpp"
#include "proto/errors.hpp"
#include "views/html/report.hpp"
#include "views/stacks/stack_files.hpp"

namespace counters::client {
namespace {

struct ExplainRequest {
  v1::SubmitRequest submit;
  CommandOptions commands;
  RevisionOptions revisions;
  profile::Options options;
  std::vector<std::string> files;
};

using WriteProfile = std::string(const v1::Profile&, const CallGraph&);

WriteProfile* writer_for(const std::string& file) {
  if (file.ends_with(".html")) return report::profile_page;
  if (file.ends_with(".folded")) return views::to_folded;
  if (file.ends_with(".pb.gz")) return views::to_pprof;
  if (file.ends_with(".speedscope.json")) return views::to_speedscope;
  throw Failure(Failure::kInvalid,
                "the file's name has to end in .html, .folded, .pb.gz or .speedscope.json");
}

/// What a running process did cannot be recorded again.
void check_folder_of(const std::string& file) {
  if (access(std::filesystem::absolute(file).parent_path().c_str(), W_OK) == 0) return;
  throw Failure(Failure::kInvalid, "cannot write {}: {}", file, errno_text());
}

/// Also stores in `arguments` the settings that stay with the client: the commands' environment and
/// --show-output.
v1::RunSpec describe_explanation(const CLI::App& app, ExplainRequest request,
                                 Arguments& arguments) {
  std::vector<v1::Command> commands;
  for (const std::string& line : positionals_of(app))
    commands.push_back(command_of_line(line, request.commands.shell));
  const bool compares_revisions = has_revisions(app, request.revisions);
  if (compares_revisions && (commands.size() != 1 || request.revisions.names.size() != 2)) {
    throw Failure(Failure::kInvalid,
                  "with --revisions, give two of them, and one command in quotes");
  }
  if (commands.empty() || commands.size() > 2) {
    throw Failure(Failure::kInvalid,
                  "give one command or two, each in quotes; the first is the baseline");
  }
  v1::RunSpec& spec = *request.submit.mutable_spec();
  if (spec.simulate()) {
    refuse_options(app, {"--repeat", "--warmup", "--budget"}, "--simulate, which executes once");
    refuse_options(app, {"--callers", "--inclusive", "--threads"},
                   "--simulate, which has no stacks");
  }
  describe_commands(request.commands, commands, request.submit, arguments);
  if (commands.size() == 2 || compares_revisions) spec.mutable_command()->mutable_compare();
  return spec;
}

int present(const profile::Recording& recording, const ExplainRequest& request, Format format) {
  const auto [explained, graph] = profile::explain(recording, request.options);
  print_result(
      explained, format,
      views::ProfileParts{request.options.shows_threads, request.options.sorts_by_inclusive});
  print_warnings(explained.warnings(), format);
  for (const std::string& file : request.files)
    write_output(file, writer_for(file)(explained, graph));
  return 0;
}

int explain_process(const CLI::App& app, const ExplainRequest& request, Format format) {
  const v1::RunSpec& spec = request.submit.spec();
  if (!positionals_of(app).empty())
    throw Failure(Failure::kInvalid, "give either commands or --pid");
  check_pid_options(app, spec);
  const engine::ObservedProcess process(static_cast<pid_t>(spec.observed().pid()));
  return present(profile::sample_process(process, [&] { watch_process(process, spec); }), request,
                 format);
}

int explain_commands(const engine::CommandPlan& plan, const ExplainRequest& request,
                     const Arguments& arguments, Link& link) {
  profile::Recording recording;
  v1::Run troubled;
  try {
    work_under_lease(
        plan.spec, arguments, link, [&](auto& cores, const auto& setting, const auto& progress) {
          recording =
              plan.spec.simulate()
                  ? profile::simulate_commands(plan, cores.narrow(), setting, progress)
                  : profile::sample_commands(plan, engine::choose_place(plan, cores, setting),
                                             setting, progress);
        });
  } catch (const Failure& failure) {
    if (failure.of_command() == nullptr) throw;
    *troubled.mutable_error() = to_error(failure);
    print_troubles(troubled, arguments.format);
    return exit_status(troubled.error());
  }
  return present(recording, request, arguments.format);
}

}  // namespace

Command define_explain(CLI::App& app, Arguments& parsed) {
  const auto request = std::make_shared<ExplainRequest>();
  profile::Options& options = request->options;
  app.allow_extras();
  app.add_flag("--callers", options.shows_callers,
               "Show the call paths that lead to each function");
  app.add_flag("--inclusive", options.sorts_by_inclusive,
               "Rank the functions by their cost with all that they call");
  app.add_flag("--lines", options.shows_lines, "Show the source lines that cost most");
  app.add_flag("--threads", options.shows_threads, "Show each thread and process");
  app.add_flag(
      "--asm", options.shows_assembly,
      "Show the hottest loop and instructions; with --simulate, also stack loads and stores");
  app.add_flag("--instances", options.lists_instances,
               "List each instantiation of a template or generic function separately");
  add_value(app, "--limit", "N", "List this many functions, and sum the rest (default: 20)",
            [&](const std::string& count) { options.limit = parse_count(count, 1); });
  add_value(app, "--function", "TEXT", "Only functions with this in their name, also for --asm",
            [&](const std::string& part) { options.function = as_text(part); });
  add_revision_options(app, request->revisions);
  app.option_defaults()->group(kForProcesses);
  add_pid_option(app, *request->submit.mutable_spec());
  app.option_defaults()->group(kForCommands);
  add_command_options(app, request->commands);
  app.option_defaults()->group("Measuring");
  add_measuring_options(app, *request->submit.mutable_spec());
  remove_options(app,
                 {"--events", "--strict", "--cleanup", "--output", "--no-simulate", "--metrics"});
  app.option_defaults()->group("Options");
  add_value(app, "-o,--output", "FILE",
            "Also write a flame graph (.html), or stacks (.folded, .pb.gz, .speedscope.json)",
            [request, &parsed](const std::string& file) {
              writer_for(file);
              if (parsed.task == nullptr) check_folder_of(file);
              request->files.push_back(as_path(file));
              request->options.needs_graph = true;
            })
      ->take_all();
  app.get_option("--repeat")->description("Executions of each command, in place of the budget");
  app.get_option("--budget")->description("Time for sampling (default: 2s for each command)");
  app.get_option("--simulate")->description("Count the instructions exactly, and take no samples");
  return [request, &app](Arguments arguments, Link& link) {
    if (request->submit.spec().has_observed())
      return explain_process(app, *request, arguments.format);
    if (arguments.task != nullptr && arguments.task->has_built())
      return explain_commands(engine::CommandPlan(arguments.task->built().spec()), *request,
                              arguments, link);
    v1::SubmitRequest built;
    v1::RunSpec& spec = *built.mutable_spec() = describe_explanation(app, *request, arguments);
    HostSessions sessions = connect_to_hosts(arguments);
    std::optional<RevisionBuilds> builds;
    if (!request->revisions.names.empty())
      builds.emplace(request->revisions, spec, arguments, link);
    if (builds && !sessions.empty())
      return forward_built(sessions, built, builds->trees(), arguments, link);
    return explain_commands(engine::CommandPlan(spec), *request, arguments, link);
  };
}

}  // namespace counters::client
