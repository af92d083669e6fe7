#include "experiments/revisions/revision.hpp"

#include <future>
#include <sstream>

#include "base/failure.hpp"
#include "engine/process/tool.hpp"

namespace counters::experiments {
namespace {

std::optional<engine::ToolAnswer> ask_git(const std::string& folder,
                                          const std::vector<std::string>& question) {
  // These options keep git from writing to the repository and from starting a file system monitor.
  std::vector<std::string> arguments{"git", "--no-optional-locks", "-C", folder,
                                     "-c",  "core.fsmonitor=false"};
  arguments.insert(arguments.end(), question.begin(), question.end());
  return engine::ask_tool(std::move(arguments));
}

FoundRevision read_commit(const std::string& folder, const std::string& name) {
  const auto answer = ask_git(
      folder, {"rev-list", "--timestamp", "-1", "--end-of-options", name + "^{commit}", "--"});
  if (!answer) return {};
  std::int64_t seconds = 0;
  std::string commit;
  if (answer->succeeded && std::istringstream(answer->output) >> seconds >> commit) {
    v1::Revision revision;
    revision.set_commit(printable(commit));
    revision.mutable_committed()->set_seconds(seconds);
    return {revision};
  }
  for (const char* usual : {"not a git repository", "bad revision", "cannot change to"}) {
    if (answer->errors.find(usual) != std::string::npos) return {};
  }
  return {.problem = answer->errors.substr(0, answer->errors.find('\n'))};
}

}  // namespace

FoundRevision read_revision(const std::string& folder) {
  std::future<std::optional<engine::ToolAnswer>> status = std::async([&] {
    return ask_git(folder, {"status", "--porcelain", "--untracked-files=no"});
  });
  FoundRevision found = read_commit(folder, "HEAD");
  const std::optional<engine::ToolAnswer> changes = status.get();
  if (!found.revision) return found;
  if (changes && changes->succeeded) found.revision->set_dirty(!changes->output.empty());
  return found;
}

v1::Revision resolve_commit(const std::string& name) {
  if (const auto known = read_commit(".", name).revision) return *known;
  if (name.starts_with("HEAD") || name.starts_with('@')) {
    throw Failure(Failure::kInvalid, "git knows no commit {} in this folder", name);
  }
  v1::Revision named;
  named.set_commit(name);
  return named;
}

}  // namespace counters::experiments
