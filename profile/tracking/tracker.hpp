// Turns the records of one execution into a tally for each thread, as they arrive.
#pragma once

#include "engine/process/observed_process.hpp"
#include "profile/tracking/processes.hpp"

namespace counters::profile {

class Tracker {
 public:
  /// `reader` must outlive this.
  Tracker(CodeReader& reader, std::chrono::system_clock::time_point started);

  /// For threads that exist before the first record, at `time`.
  void adopt(const std::vector<engine::Task>& tasks, std::uint64_t time);
  /// In the order of their times.
  void add(const Record& record);
  /// Threads that have not ended count until `time`. The caller sets the weight and the wall time.
  Execution finish(std::uint64_t time) &&;

 private:
  struct Thread {
    ThreadTally tally;
    Occupancy::Stay stay;
    std::optional<StackId> sampled_wait;  ///< The stack of the present or the coming wait.
    StackId latest_short_wait = kEmptyStack;
    std::uint64_t looked_at = 0;       ///< When its stack was last read from memory.
    std::optional<StackId> seen_wait;  ///< What that gave. The thread may have woken meanwhile.
    /// The kernel's count of its time in the run queue: at its adoption, and when last read.
    std::int64_t queued_before = 0, queued = 0;
    std::uint64_t queued_read_at = 0;
  };
  struct Family {
    std::string name;
    int threads = 0;
  };

  Thread& begin_thread(engine::Task task, const std::string& name, Activity activity);
  Thread& thread_of(const Record& record);
  void look_at_stack(Thread& thread);
  void look_at_threads(std::uint64_t time);
  void count_late_wake_ups(Thread& thread);
  void end_stay(Thread& thread);
  void change(Thread& thread, Activity activity);
  void end_thread(pid_t id);
  void exec(const Record& record);
  void fork(const Record& record);

  Execution execution_;
  Processes processes_;
  Occupancy occupancy_;
  const Location kernel_, sleeping_, waiting_for_core_;
  std::unordered_map<pid_t, Thread> threads_;
  std::unordered_map<pid_t, Family> families_;  ///< By process.
  std::uint64_t begun_ = 0, looked_at_ = 0;
};

}  // namespace counters::profile
