// The `run` and `compare` subcommands.
#include "client/commands/commands.hpp"
#include "client/commands/observing.hpp"
#include "client/commands/revision_builds.hpp"
#include "client/commands/submission.hpp"
#include "client/options/measure_options.hpp"

namespace counters::client {

Command define_run(CLI::App& app, Arguments& parsed) {
  const auto options = std::make_shared<MeasureOptions>();
  options->add_to_run(app);
  app.callback([options, &app, &parsed] { options->finish_run(app, parsed); });
  return [options](const Arguments& arguments, Link& link) {
    if (options->request().spec().has_observed())
      return observe(options->request(), arguments, link);
    return submit(options->request(), arguments, link, Printed::kRun);
  };
}

Command define_compare(CLI::App& app, Arguments& parsed) {
  const auto options = std::make_shared<MeasureOptions>();
  options->add_to_compare(app);
  app.callback([options, &app, &parsed] { options->finish_compare(app, parsed); });
  return [options](Arguments arguments, Link& link) {
    v1::SubmitRequest request = options->request();
    std::optional<RevisionBuilds> trees;
    if (!options->revisions().names.empty())
      trees.emplace(options->revisions(), *request.mutable_spec(), arguments, link);
    return submit(request, arguments, link, Printed::kComparison);
  };
}

}  // namespace counters::client
