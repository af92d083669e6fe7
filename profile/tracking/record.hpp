// What the kernel reports of the threads that are sampled.
#pragma once

#include <sys/types.h>

#include <memory>

#include "profile/stacks/address_space.hpp"
#include "profile/stacks/snapshot.hpp"

namespace counters::profile {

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
