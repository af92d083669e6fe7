// Keeps the runs of one machine off each other's cores, whichever service they belong to.
#pragma once

#include <optional>

#include "base/descriptor.hpp"
#include "engine/host/system_files.hpp"

namespace counters::engine {

/// A lock on the directory under `root` of a core's first CPU, which every user can open and nobody
/// has to create. It ends with its descriptor. Empty if it is held already; a closed descriptor if
/// the machine has no such directory. Throws Failure if descriptors have run out.
std::optional<Descriptor> try_lock_core(const Path& root, int first_cpu);

/// The process that holds that lock, such as `counterctl (process 12, stopped, started 14:05:09)`.
/// Empty if it cannot be seen from here.
std::optional<std::string> describe_lock_holder(const Path& root, int first_cpu);

}  // namespace counters::engine
