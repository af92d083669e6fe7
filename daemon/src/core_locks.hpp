// Keeps the services of one machine off each other's cores, whoever runs them.
#pragma once

#include <optional>

#include "daemon/topology.hpp"
#include "engine/system_files.hpp"
#include "proto/descriptor.hpp"

namespace counters::service {

/// A lock on the directory of the core's first CPU under `root`, which every user can open and
/// nobody has to create. It ends with its descriptor. Empty if another service holds it; a closed
/// descriptor if the machine has no such directory, so that nothing can be locked.
std::optional<Descriptor> try_lock_core(const engine::Path& root, const Core& core);

}  // namespace counters::service
