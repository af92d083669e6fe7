// Reads a live process's mappings, files and memory through /proc, without affecting the process.
#pragma once

#include <sys/types.h>

#include "profile/stacks/address_space.hpp"
#include "profile/stacks/snapshot.hpp"
#include "profile/symbols/modules.hpp"

namespace counters::profile {

// A `process` may be named by any of its threads.

/// Those that are executable.
std::vector<Mapping> read_code_mappings(pid_t process);

/// The module of a mapping that is not anonymous. The file is found even if it was deleted or lies
/// in the process's own mount namespace, as long as the process lives.
Module& open_module(pid_t process, const Mapping& mapping, Modules& modules);

/// Of a thread that sleeps. Only its stack pointer and program counter are known. Empty if the
/// thread runs, or if its memory may not be read.
std::optional<Snapshot> snapshot_of_sleeper(pid_t thread);

}  // namespace counters::profile
