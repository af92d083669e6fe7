// Shows progress on standard error: a bar on a terminal, otherwise an occasional line. Nothing is
// shown for a short wait.
#pragma once

#include <chrono>
#include <optional>

#include "counters/v1/service.pb.h"

namespace counters::client {

class ProgressDisplay {
 public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { clear(); }

  void set(const std::optional<v1::Progress>& progress) {
    progress_ = progress;
    if (!progress) clear();
  }
  /// Call it a few times a second.
  void refresh();
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  bool is_terminal_;
  bool is_drawn_ = false;
  Clock::time_point began_ = Clock::now(), next_line_;
  std::optional<v1::Progress> progress_;
  std::string queue_line_;
};

}  // namespace counters::client
