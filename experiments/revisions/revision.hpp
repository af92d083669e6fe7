// Finds the git commit of a folder, and whether its work tree has uncommitted changes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counters/v1/spec.pb.h"

namespace counters::experiments {

struct FoundRevision {
  std::optional<v1::Revision> revision;
  /// Git's error, if there is a repository but its revision cannot be read.
  std::optional<std::string> problem;
};

/// Sets neither field if git is missing, `folder` is outside a repository, or the repository has no
/// commit yet. `variables` are for git, as NAME=VALUE.
FoundRevision read_revision(const std::string& folder,
                            const std::vector<std::string>& variables = {});

/// The same for any name of a commit. It does not say whether the work tree has changes.
FoundRevision read_commit(const std::string& folder, const std::string& name,
                          const std::vector<std::string>& variables = {});

/// The revision that a run in `folder` records. The user's GIT_DIR holds for the current folder,
/// and for any other that lies in no repository of its own.
FoundRevision revision_to_record(const std::string& folder);

/// Resolves `name` with git in the current folder. If git does not know the name, the name itself
/// is used as the commit. Throws an INVALID Failure instead if the unknown name starts with HEAD or
/// @.
v1::Revision resolve_commit(const std::string& name);

}  // namespace counters::experiments
