// Builds revisions, each in a tree of its own, and moves commands into those trees.
#pragma once

#include <set>

#include "experiments/builds/builder.hpp"
#include "experiments/revisions/repository.hpp"

namespace counters::experiments {

struct BuiltRevision {
  std::string name;  ///< As the user gave it.
  v1::Revision revision;
  engine::Path tree;
};

/// Removes the variables through which all trees would share the user's repository, or one folder
/// for their products.
void keep_trees_apart(std::vector<std::string>& environment);

/// The trees last as long as this object. All their paths are of one length.
class RevisionBuilder {
 public:
  /// `build` is a line for the shell, or empty. It runs where `folder` lies in each tree.
  RevisionBuilder(const engine::Path& folder, const std::string& build);

  const Repository& repository() const { return repository_; }
  /// It holds all the trees.
  const engine::Path& trees() const { return trees_.path(); }
  /// Throws a WORKLOAD Failure if the build fails. `spec` says which variables the user has set.
  BuiltRevision build(const std::string& name, const v1::CommandSpec& spec,
                      const engine::CommandSetting& setting);
  /// About submodules that stayed empty.
  std::optional<std::string> warning() const;

  /// Makes a comparison of the `revisions` from a spec with one command, or from a suite with one
  /// for each benchmark. The last revision's cases get the keys that the commands would have had.
  v1::RunSpec compare(v1::RunSpec spec, const std::vector<BuiltRevision>& revisions) const;
  /// Equal for revisions whose command executes the same machine code on the same named files. For
  /// anything but a program that was built, equal for the same sources.
  std::string identity(const v1::CommandSpec& spec, const BuiltRevision& built) const;

 private:
  /// Any path outside the repository stays as it is.
  engine::Path within(const BuiltRevision& built, const engine::Path& path) const;
  v1::Command moved(v1::Command command, const BuiltRevision& built,
                    const v1::CommandSpec& spec) const;
  void spread(v1::RunSpec& spec, const std::vector<BuiltRevision>& revisions) const;

  engine::Path folder_;
  Repository repository_;
  std::optional<CommandTemplate> build_;
  engine::TemporaryFolder trees_;
  int built_ = 0;
  std::set<std::string> empty_submodules_;
};

}  // namespace counters::experiments
