#include "client/commands/revision_builds.hpp"

#include "base/failure.hpp"
#include "base/text.hpp"
#include "client/connection/leased_work.hpp"
#include "client/output/output.hpp"
#include "engine/plan_workload.hpp"

namespace counters::client {

RevisionBuilds::RevisionBuilds(const RevisionOptions& options, v1::RunSpec& spec,
                               Arguments& arguments, Link& link)
    : builder_(std::filesystem::current_path(), options.build) {
  // A mistake in a name or an option must not wait for a build.
  std::vector<experiments::BuiltRevision> built;
  for (const std::string& name : options.names)
    built.push_back({name, builder_.repository().resolve(name), "/"});
  engine::plan_workload(builder_.compare(spec, built));
  experiments::keep_trees_apart(arguments.environment);
  const v1::CommandSpec& commands =
      spec.has_suite() ? spec.suite().benchmarks(0).command() : spec.command();
  const auto build = [&](auto& /*cores*/, const auto& setting, const auto& progress) {
    for (std::size_t index = 0; index < built.size(); ++index) {
      progress("building " + printable(options.names[index]), double(index) / double(built.size()));
      built[index] = builder_.build(options.names[index], commands, setting);
    }
  };
  const auto warn = [&] {
    if (const auto warning = builder_.warning()) print_warning(*warning);
  };
  try {
    work_under_lease(exclusively(spec), arguments, link, build);
  } catch (const Failure&) {
    warn();
    throw;
  }
  warn();
  spec = builder_.compare(spec, built);
}

}  // namespace counters::client
