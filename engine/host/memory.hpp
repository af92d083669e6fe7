// How much memory a run may take without being swapped or killed.
#pragma once

#include <cstdint>
#include <string>

#include "engine/host/system_files.hpp"

namespace counters::engine {

struct MemoryRoom {
  std::uint64_t bytes = 0;
  std::string bound;  ///< What sets the limit, for messages.
};

/// Nine tenths of what the machine and this process's cgroups have left. Page cache counts as free.
MemoryRoom memory_room(const Path& root);

}  // namespace counters::engine
