// The `run` and `compare` subcommands.
#include "client/commands/commands.hpp"
#include "client/commands/observing.hpp"
#include "client/commands/revision_builds.hpp"
#include "client/commands/submission.hpp"
#include "client/options/measure_options.hpp"
#include "client/remote/forwarding.hpp"
#include "client/slurm/cluster_run.hpp"

namespace counters::client {
namespace {

/// Whether the files that the options name are on this machine, so that they can be read now.
bool is_described_here(Arguments& parsed) {
  const bool is_here = parsed.task != nullptr ? !parsed.task->has_built() : parsed.starts_here();
  if (!is_here) parsed.after_dashes.reset();
  return is_here;
}

}  // namespace

Command define_run(CLI::App& app, Arguments& parsed) {
  const auto options = std::make_shared<MeasureOptions>();
  options->add_to_run(app);
  app.callback([options, &app, &parsed] {
    if (is_described_here(parsed)) options->finish_run(app, parsed);
  });
  return [options](const Arguments& arguments, Link& link) {
    const v1::SubmitRequest& request = options->request();
    if (arguments.elsewhere.partition)
      return run_on_cluster(request, {}, arguments, link, Printed::kRun);
    if (request.spec().has_observed()) return observe(request, arguments, link);
    return submit(request, arguments, link, Printed::kRun);
  };
}

Command define_compare(CLI::App& app, Arguments& parsed) {
  const auto options = std::make_shared<MeasureOptions>();
  options->add_to_compare(app);
  app.callback([options, &app, &parsed] {
    if (is_described_here(parsed)) options->finish_compare(app, parsed);
  });
  return [options](Arguments arguments, Link& link) {
    if (arguments.task != nullptr && arguments.task->has_built())
      return submit(arguments.task->built(), arguments, link, Printed::kComparison);
    v1::SubmitRequest request = options->request();
    // A host that cannot be reached must not wait for a build.
    HostSessions sessions = connect_to_hosts(arguments);
    std::optional<RevisionBuilds> builds;
    if (!options->revisions().names.empty())
      builds.emplace(options->revisions(), *request.mutable_spec(), arguments, link);
    const engine::Path trees = builds ? builds->trees() : "";
    if (!sessions.empty()) return forward_built(sessions, request, trees, arguments, link);
    if (arguments.elsewhere.partition)
      return run_on_cluster(request, trees, arguments, link, Printed::kComparison);
    return submit(request, arguments, link, Printed::kComparison);
  };
}

}  // namespace counters::client
