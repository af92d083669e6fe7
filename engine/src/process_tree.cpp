#include "process_tree.hpp"

#include <fmt/core.h>

#include <sstream>

namespace counters::engine {
namespace {

/// Returns whether any of them is alive.
bool add_children(const Path& parent_thread, ProcessTree& tree) {
  bool has_any = false;
  std::istringstream children(read_text(parent_thread / "children").value_or(""));
  for (pid_t child = 0; children >> child;) {
    std::error_code gone;
    for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", child), gone), end;
         thread != end; thread.increment(gone)) {
      const std::optional<ThreadStatus> status = read_thread_status(thread->path());
      const bool is_parent = add_children(thread->path(), tree);
      if (!status || status->state == 'Z' || status->state == 'X') continue;
      has_any = true;
      tree.threads.push_back(std::stoi(thread->path().filename()));
      if (!is_parent || status->state == 'R') ++tree.strands;
    }
  }
  return has_any;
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

ProcessTree read_process_tree(pid_t ancestor) {
  ProcessTree tree;
  add_children(fmt::format("/proc/{0}/task/{0}", ancestor), tree);
  return tree;
}

}  // namespace counters::engine
