#include "experiments/revisions/revision.hpp"

#include <functional>
#include <future>
#include <map>
#include <sstream>

#include "base/failure.hpp"
#include "experiments/revisions/git.hpp"

namespace counters::experiments {
namespace {

/// Commit times tie after a rebase, and run backwards after a wrong clock. This raises each to a
/// second after its parents', as git's own commit graph does. `lines` are those of `rev-list
/// --timestamp --parents`, for the commit and its nearest ancestors.
std::int64_t ordered_seconds(const std::vector<std::string>& lines) {
  std::map<std::string, std::vector<std::string>> fields;
  for (const std::string& line : lines) {
    const std::vector<std::string> own = parts_of(line, ' ');
    fields[own.at(1)] = own;
  }
  std::map<std::string, std::int64_t> known;
  const std::function<std::int64_t(const std::string&)> raised =
      [&](const std::string& commit) -> std::int64_t {
    if (!fields.contains(commit) || known.contains(commit)) return known[commit];
    const std::vector<std::string>& own = fields[commit];
    std::int64_t seconds = std::stoll(own[0]);
    for (auto parent = own.begin() + 2; parent != own.end(); ++parent)
      seconds = std::max(seconds, raised(*parent) + 1);
    return known[commit] = seconds;
  };
  return raised(parts_of(lines.front(), ' ')[1]);
}

}  // namespace

FoundRevision read_commit(const std::string& folder, const std::string& name,
                          const std::vector<std::string>& variables) {
  const auto answer = try_git(folder,
                              {"rev-list", "--timestamp", "--parents", "-300", "--end-of-options",
                               name + "^{commit}", "--"},
                              variables);
  if (!answer) return {};
  std::int64_t seconds = 0;
  std::string commit;
  if (answer->succeeded && std::istringstream(answer->output) >> seconds >> commit) {
    v1::Revision revision;
    revision.set_commit(printable(commit));
    revision.mutable_committed()->set_seconds(seconds);
    revision.mutable_ordered()->set_seconds(ordered_seconds(parts_of(answer->output, '\n')));
    return {revision};
  }
  for (const char* usual : {"not a git repository", "bad revision", "cannot change to"}) {
    if (answer->errors.find(usual) != std::string::npos) return {};
  }
  return {.problem = answer->errors.substr(0, answer->errors.find('\n'))};
}

FoundRevision read_revision(const std::string& folder, const std::vector<std::string>& variables) {
  std::future<std::optional<engine::ToolAnswer>> status = std::async([&] {
    return try_git(folder, {"status", "--porcelain", "--untracked-files=no"}, variables);
  });
  FoundRevision found = read_commit(folder, "HEAD", variables);
  const std::optional<engine::ToolAnswer> changes = status.get();
  if (!found.revision) return found;
  if (changes && changes->succeeded) found.revision->set_dirty(!changes->output.empty());
  return found;
}

FoundRevision revision_to_record(const std::string& folder) {
  const std::vector<std::string> variables = own_repository_variables();
  if (std::error_code missing; !std::filesystem::equivalent(folder, ".", missing)) {
    FoundRevision own = read_revision(folder);
    if (own.revision || own.problem || !engine::find_variable(variables, "GIT_DIR")) return own;
  }
  // The variables may hold paths that start at the current folder.
  return read_revision(".", variables);
}

v1::Revision resolve_commit(const std::string& name) {
  if (const auto known = read_commit(".", name, own_repository_variables()).revision) return *known;
  if (name.starts_with("HEAD") || name.starts_with('@')) {
    throw Failure(Failure::kInvalid, "git knows no commit {} in this folder", name);
  }
  v1::Revision named;
  named.set_commit(name);
  return named;
}

}  // namespace counters::experiments
