// Keeps the runs of one machine off each other's cores, whichever service they belong to.
#pragma once

#include <optional>

#include "base/descriptor.hpp"
#include "engine/host/system_files.hpp"

namespace counters::engine {

/// Locks a core with flock on the sysfs directory of its first CPU, under `root`. Every user can
/// open that directory, and nobody has to create it. Closing the descriptor releases the lock.
/// Returns nullopt if the lock is already held, and a closed descriptor if the machine has no such
/// directory. Throws Failure if descriptors have run out.
std::optional<Descriptor> try_lock_core(const Path& root, int first_cpu);

/// Describes the process that holds the core's lock, as in `counterctl (process 12, started
/// 2026-01-31 14:05:09, not stopped)`. Empty if the holder is not visible to this process.
std::optional<std::string> describe_lock_holder(const Path& root, int first_cpu);

}  // namespace counters::engine
