// What the kernel reports of the threads that are sampled.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <memory>

#include "profile/stacks/address_space.hpp"
#include "profile/stacks/snapshot.hpp"

namespace counters::profile {

/// The clock of records.
inline std::uint64_t monotonic_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct Record {
  enum Kind {
    kSample,
    kKernelSample,
    kWaitSample,  ///< The thread is about to leave its CPU.
    kMapping,
    kFork,  ///< Of a thread or a process.
    kExec,
    kRename,
    kExit,
    kSwitchIn,
    kSleep,
    kPreemption,
    kTick,  ///< Of no thread: all records up to its time have come.
  };
  Kind kind = kSample;
  std::uint64_t time = 0;  ///< On the monotonic clock, in ns.
  pid_t process = 0, thread = 0;
  pid_t parent_process = 0, parent_thread = 0;  ///< Of a fork.
  Mapping mapping;
  std::string name;                    ///< Of an exec or a rename.
  std::unique_ptr<Snapshot> snapshot;  ///< Of a sample; null if the thread has no user space.
};

}  // namespace counters::profile
