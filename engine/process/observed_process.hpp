// A process that runs already, and that is watched with the caller's own rights. Nothing here
// stops, pins or signals it.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "base/descriptor.hpp"
#include "base/quantities.hpp"

namespace counters::engine {

struct Task {
  pid_t process = 0, thread = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the generated 0 for a pointer.
  auto operator<=>(const Task&) const = default;
};

class ObservedProcess {
 public:
  struct Attachment {
    std::vector<Task> tasks;
    std::vector<std::string> gaps;  ///< Sentences on threads that are not watched.
  };
  /// Opens events on a thread, which its later threads and children inherit. Returns 0 or errno.
  using Open = std::function<int(pid_t thread)>;

  /// Throws a NOT_FOUND Failure if there is no such process.
  explicit ObservedProcess(pid_t id);

  pid_t id() const { return id_; }
  const std::string& name() const { return name_; }
  std::chrono::system_clock::time_point started() const { return started_; }

  /// The present threads of the process and of its descendants.
  std::set<Task> tasks() const;
  /// Calls `open` once for each of tasks(). It may call
  /// `close_all` and start again. Throws Failure if the process itself cannot be watched.
  Attachment attach(const Open& open, const std::function<void()>& close_all) const;
  /// Returns whether the process has ended. Returns early if it ends or a signal arrives.
  bool await_end(Nanoseconds patience) const;

 private:
  [[noreturn]] void report_refusal(int error) const;

  pid_t id_;
  Descriptor handle_;
  std::string name_;
  std::chrono::system_clock::time_point started_;
};

}  // namespace counters::engine
