// The facts about a machine that every run carries.
#pragma once

#include "counters/v1/run.pb.h"
#include "engine/host/system_files.hpp"

namespace counters::engine {

/// The frequency settings are those of `cpu`.
v1::Host read_host(const Path& root, int cpu);

}  // namespace counters::engine
