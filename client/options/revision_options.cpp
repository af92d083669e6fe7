#include "client/options/revision_options.hpp"

#include "base/failure.hpp"
#include "engine/workloads/command/command_plan.hpp"

namespace counters::client {

void add_build_option(CLI::App& app, RevisionOptions& options) {
  add_value(app, "--build", "COMMAND",
            "A line for the shell that builds each revision, in its own tree",
            [&](const std::string& line) { options.build = line; });
}

void add_revision_options(CLI::App& app, RevisionOptions& options) {
  add_list(app, "--revisions", "BASE,NEW",
           "Execute one command at these commits; . is the work tree as it stands",
           [&](const std::string& name) { options.names.push_back(name); });
  add_build_option(app, options);
}

bool has_revisions(const CLI::App& app, const RevisionOptions& options) {
  if (options.names.empty()) {
    refuse_options(app, {"--build"}, "anything but --revisions");
    return false;
  }
  if (options.names.size() < 2 || options.names.size() > engine::kMaxCommands) {
    throw Failure(Failure::kInvalid,
                  "give 2 to {} revisions, as in --revisions main,. with the baseline first",
                  engine::kMaxCommands);
  }
  return true;
}

}  // namespace counters::client
