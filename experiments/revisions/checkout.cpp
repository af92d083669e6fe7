#include "experiments/revisions/checkout.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "base/command_line.hpp"
#include "base/failure.hpp"
#include "experiments/revisions/git.hpp"

namespace counters::experiments {
namespace {

using engine::Path;

Path git_path(const Path& source, const std::string& name) {
  return source / ask_git(source, {"rev-parse", "--git-path", name});
}

/// Makes `to` a repository at `commit`, with the tags of `source`, and with files if `has_files`.
void make_borrowing_repository(const Path& source, const std::string& commit, const Path& to,
                               bool has_files) {
  const Path own = to / ".git";
  create_directories(to);
  ask_git(to, {"init", "--quiet", "--template=",
               "--object-format=" + ask_git(source, {"rev-parse", "--show-object-format"})});
  std::ofstream(own / "objects/info/alternates") << git_path(source, "objects").string() << '\n';
  std::ofstream(own / "HEAD") << commit << '\n';
  const std::string tags =
      ask_git(source, {"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"});
  if (!tags.empty()) std::ofstream(own / "packed-refs") << tags << '\n';
  if (const Path shallow = git_path(source, "shallow"); exists(shallow))
    copy_file(shallow, own / "shallow");
  // The source writes the files, since it has the filters, and can fetch what a partial clone
  // lacks.
  std::vector<std::string> words{"-c",        "core.sparseCheckout=false",
                                 "-c",        "core.splitIndex=false",
                                 "-c",        "index.sparse=false",
                                 "read-tree", "--no-recurse-submodules",
                                 "--reset",   commit};
  if (has_files) words.insert(words.end() - 1, "-u");
  ask_git(to, words,
          {"GIT_DIR=" + ask_git(source, {"rev-parse", "--absolute-git-dir"}),
           "GIT_WORK_TREE=" + to.string(), "GIT_INDEX_FILE=" + (own / "index").string()});
}

/// The paths and commits of the submodules among the entries of `ls-files --stage -z`.
std::vector<std::pair<std::string, std::string>> submodules_of(const Path& repository) {
  constexpr std::string_view kMode = "160000 ";
  std::vector<std::pair<std::string, std::string>> found;
  for (const std::string& entry :
       parts_of(ask_git(repository, {"ls-files", "--stage", "-z"}), '\0')) {
    if (entry.starts_with(kMode))
      found.emplace_back(entry.substr(entry.find('\t') + 1), parts_of(entry, ' ').at(1));
  }
  return found;
}

void add_below(const std::string& folder, const std::vector<std::string>& paths,
               std::vector<std::string>& all) {
  for (const std::string& path : paths) all.push_back(Path(folder) / path);
}

/// Such a folder holds absolute paths, through which a build would work on the user's own tree.
bool is_in_build_folder(const Path& top, const Path& file) {
  for (Path folder = file.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    if (exists(top / folder / "CMakeCache.txt") || exists(top / folder / "build.ninja") ||
        exists(top / folder / "CACHEDIR.TAG"))
      return true;
  }
  return file.filename() == "CMakeCache.txt";
}

/// False for what is deleted, or is neither a file nor a link.
bool copy_entry(const Path& from, const Path& to) {
  const std::filesystem::file_status status = symlink_status(from);
  if (!is_regular_file(status) && !is_symlink(status)) return false;
  create_directories(to.parent_path());
  copy(from, to, std::filesystem::copy_options::copy_symlinks);
  return is_regular_file(status);
}

}  // namespace

std::vector<std::string> check_out_commit(const Path& top, const std::string& commit,
                                          const Path& to) {
  make_borrowing_repository(top, commit, to, true);
  std::vector<std::string> empty;
  for (const auto& [path, wanted] : submodules_of(to)) {
    // One that has since been removed from the work tree still has its objects.
    const Path source = exists(top / path / ".git") ? top / path : git_path(top, "modules/" + path);
    if (!exists(source)) {
      empty.push_back(path);
      continue;
    }
    if (!try_git(source, {"cat-file", "-e", wanted + "^{commit}"})
             .value_or(engine::ToolAnswer())
             .succeeded) {
      throw Failure(Failure::kInvalid,
                    "the submodule {} lacks a commit that {:.10} needs; get it with git -C {} "
                    "fetch origin {}",
                    quote_argument(path), commit, quote_argument(source.string()), wanted);
    }
    add_below(path, check_out_commit(source, wanted, to / path), empty);
  }
  return empty;
}

std::vector<std::string> copy_work_tree(const Path& top, const Path& to) {
  make_borrowing_repository(top, ask_git(top, {"rev-parse", "HEAD"}), to, false);
  // An untracked file may be a product that the user built in another way. It keeps its time, and
  // so is older than every source, and make builds it again.
  for (const std::string& file :
       parts_of(ask_git(top, {"ls-files", "--others", "--exclude-standard", "-z"}), '\0')) {
    if (!is_in_build_folder(top, file) && copy_entry(top / file, to / file))
      last_write_time(to / file, last_write_time(top / file));
  }
  const std::vector<std::string> tracked = parts_of(ask_git(top, {"ls-files", "-z"}), '\0');
  // A file with a conflict is listed once for each version. One time for all keeps make from
  // remaking files that are both generated and tracked.
  const auto now = std::filesystem::file_time_type::clock::now();
  for (const std::string& file : std::set(tracked.begin(), tracked.end())) {
    if (copy_entry(top / file, to / file)) last_write_time(to / file, now);
  }
  std::vector<std::string> empty;
  for (const auto& [path, commit] : submodules_of(top)) {
    create_directories(to / path);
    if (exists(top / path / ".git"))
      add_below(path, copy_work_tree(top / path, to / path), empty);
    else
      empty.push_back(path);
  }
  return empty;
}

}  // namespace counters::experiments
