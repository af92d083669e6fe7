#include "engine/process/process_tree.hpp"

#include <fmt/format.h>

#include <sstream>

namespace counters::engine {
namespace {

/// Adds the live threads of all descendants of `parent_thread` to `tree`. Returns the id of its
/// first live child, or 0.
pid_t add_children(const Path& parent_thread, std::vector<LiveThread>& tree) {
  pid_t first = 0;
  std::istringstream children(read_text(parent_thread / "children").value_or(""));
  for (pid_t child = 0; children >> child;) {
    std::error_code gone;
    for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", child), gone), end;
         thread != end; thread.increment(gone)) {
      const std::optional<ThreadStatus> status = read_thread_status(thread->path());
      LiveThread live{std::stoi(thread->path().filename()), add_children(thread->path(), tree)};
      if (!status || status->state == 'Z' || status->state == 'X') continue;
      if (live.first_child != 0 && status->state == 'R') {
        live.running_ns = read_number(thread->path() / "schedstat").value_or(0);
      }
      if (first == 0) first = child;
      tree.push_back(live);
    }
  }
  return first;
}

}  // namespace

std::optional<ThreadStatus> read_thread_status(const Path& folder) {
  constexpr int kFieldsBeforeStart = 18;
  const std::string text = read_text(folder / "stat").value_or("");
  const std::size_t open = text.find('(');
  const std::size_t close = text.rfind(')');
  if (open == std::string::npos || close == std::string::npos) return std::nullopt;
  ThreadStatus status{text.substr(open + 1, close - open - 1)};
  std::istringstream fields(text.substr(close + 1));
  fields >> status.state;
  std::string skipped;
  for (int field = 0; field < kFieldsBeforeStart; ++field) fields >> skipped;
  fields >> status.start_ticks;
  return status;
}

std::vector<LiveThread> read_process_tree(pid_t ancestor) {
  std::vector<LiveThread> tree;
  add_children(fmt::format("/proc/{0}/task/{0}", ancestor), tree);
  return tree;
}

}  // namespace counters::engine
