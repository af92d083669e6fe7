// Writes the files of a revision into a new folder, without any change to the repository.
//
// The folder is a small repository of its own that borrows the user's objects, so that a build can
// ask git for its version. `git worktree` would leave entries behind in the user's.
#pragma once

#include <string>
#include <vector>

#include "engine/host/system_files.hpp"

namespace counters::experiments {

// Both include the submodules, and return the paths of those that stay empty because the user has
// not checked them out. They throw an INVALID Failure, with the remedy.

std::vector<std::string> check_out_commit(const engine::Path& top, const std::string& commit,
                                          const engine::Path& to);
/// Copies the tracked files as they stand, and the untracked ones that git does not ignore.
std::vector<std::string> copy_work_tree(const engine::Path& top, const engine::Path& to);

}  // namespace counters::experiments
