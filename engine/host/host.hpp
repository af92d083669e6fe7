// The facts about a machine that every run carries.
#pragma once

#include "counters/v1/run.pb.h"
#include "engine/host/system_files.hpp"

namespace counters::engine {

/// Describes the machine. The frequency settings are read for `cpu`.
v1::Host read_host(const Path& root, int cpu);

}  // namespace counters::engine
