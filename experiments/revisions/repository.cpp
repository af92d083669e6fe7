#include "experiments/revisions/repository.hpp"

#include "base/command_line.hpp"
#include "base/failure.hpp"
#include "experiments/revisions/git.hpp"
#include "experiments/revisions/revision.hpp"

namespace counters::experiments {

Repository::Repository(const engine::Path& folder)
    : top_(ask_git(folder, {"rev-parse", "--show-toplevel"})) {}

std::string Repository::shallow_remedy() const {
  if (ask_git(top_, {"rev-parse", "--is-shallow-repository"}) != "true") return "";
  return "; this clone is shallow, so get its history with git fetch --unshallow, or with "
         "fetch-depth: 0 in GitHub Actions";
}

v1::Revision Repository::resolve(const std::string& name) const {
  const FoundRevision found = name == kWorkTree ? read_revision(top_) : read_commit(top_, name);
  if (found.revision) return *found.revision;
  if (name == kWorkTree) throw Failure(Failure::kInvalid, "the repository has no commit yet");
  // A clone for CI often has the branch only under its remote's name.
  std::string remedy = read_commit(top_, "origin/" + name).revision
                           ? "; write " + quote_argument("origin/" + name)
                           : shallow_remedy();
  if (remedy.empty()) remedy = "; check its spelling, or get it with git fetch";
  throw Failure(Failure::kInvalid, "git knows no commit {}{}", quote_argument(name), remedy);
}

}  // namespace counters::experiments
