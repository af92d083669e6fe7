// Where a folder's git work tree stands.
#pragma once

#include <optional>
#include <string>

#include "counters/v1/spec.pb.h"

namespace counters::experiments {

struct FoundRevision {
  std::optional<v1::Revision> revision;
  std::optional<std::string> problem;  ///< Why there is none, although there is a repository.
};

/// Neither is set without git, outside a repository, or before its first commit.
FoundRevision read_revision(const std::string& folder);

/// The commit that git knows by `name` in this folder, else one of just that name. Throws an
/// INVALID Failure for a HEAD that it does not know.
v1::Revision resolve_commit(const std::string& name);

}  // namespace counters::experiments
