// --revisions and --build, which compare one command across commits.
#pragma once

#include "client/options/option_kinds.hpp"

namespace counters::client {

struct RevisionOptions {
  std::vector<std::string> names;  ///< Empty without --revisions.
  std::string build;
};

void add_build_option(CLI::App& app, RevisionOptions& options);
/// Adds --build too.
void add_revision_options(CLI::App& app, RevisionOptions& options);
/// Whether --revisions was given. Throws an INVALID Failure for options that do not fit that.
bool has_revisions(const CLI::App& app, const RevisionOptions& options);

}  // namespace counters::client
