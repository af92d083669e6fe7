#include "base/failure.hpp"
#include "client/commands/commands.hpp"
#include "client/commands/revision_builds.hpp"
#include "client/connection/leased_work.hpp"
#include "client/options/option_values.hpp"
#include "client/options/shared_options.hpp"
#include "client/output/output.hpp"
#include "engine/workloads/command/core_choice.hpp"
#include "profile/explain.hpp"
#include "proto/errors.hpp"

namespace counters::client {
namespace {

struct ExplainRequest {
  v1::SubmitRequest submit;
  CommandOptions commands;
  RevisionOptions revisions;
  profile::Options options;
};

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
  if (spec.simulate())
    refuse_options(app, {"--repeat", "--warmup", "--budget"}, "--simulate, which executes once");
  describe_commands(request.commands, commands, request.submit, arguments);
  if (commands.size() == 2 || compares_revisions) spec.mutable_command()->mutable_compare();
  return spec;
}

int explain_commands(const engine::CommandPlan& plan, const profile::Options& options,
                     const Arguments& arguments, Link& link) {
  profile::Recording recording;
  v1::Run troubled;
  try {
    work_under_lease(
        plan.spec, arguments, link, [&](auto& cores, const auto& setting, const auto& progress) {
          const engine::Place place =
              plan.spec.simulate() ? cores.narrow() : engine::choose_place(plan, cores, setting);
          recording = profile::record(plan, place, setting, progress);
        });
  } catch (const Failure& failure) {
    if (failure.of_command() == nullptr) throw;
    *troubled.mutable_error() = to_error(failure);
    print_troubles(troubled, arguments.format);
    return exit_status(troubled.error());
  }
  const v1::Profile explained = profile::explain(recording, options);
  print_result(explained, arguments.format);
  print_warnings(explained.warnings(), arguments.format);
  return 0;
}

}  // namespace

Command define_explain(CLI::App& app, Arguments&) {
  const auto request = std::make_shared<ExplainRequest>();
  profile::Options& options = request->options;
  app.allow_extras();
  app.add_flag("--asm", options.shows_assembly,
               "Show the hottest loop; with --simulate, also count stack loads and stores");
  app.add_flag("--instances", options.lists_instances,
               "List each instantiation of a template or generic function separately");
  add_value(app, "--limit", "N", "List this many functions, and sum the rest (default: 20)",
            [&](const std::string& count) { options.limit = parse_count(count, 1); });
  add_value(app, "--function", "TEXT", "Only functions with this in their name, also for --asm",
            [&](const std::string& part) { options.function = as_text(part); });
  add_revision_options(app, request->revisions);
  app.option_defaults()->group("For commands");
  add_command_options(app, request->commands);
  app.option_defaults()->group("Measuring");
  add_measuring_options(app, *request->submit.mutable_spec());
  remove_options(app, {"--events", "--strict", "--cleanup", "--output", "--no-simulate"});
  app.get_option("--repeat")->description("Executions of each command, in place of the budget");
  app.get_option("--budget")->description("Time for sampling (default: 2s for each command)");
  app.get_option("--simulate")->description("Count the instructions exactly, and take no samples");
  return [request, &app](Arguments arguments, Link& link) {
    v1::RunSpec spec = describe_explanation(app, *request, arguments);
    std::optional<RevisionBuilds> trees;
    if (!request->revisions.names.empty()) trees.emplace(request->revisions, spec, arguments, link);
    return explain_commands(engine::CommandPlan(spec), request->options, arguments, link);
  };
}

}  // namespace counters::client
