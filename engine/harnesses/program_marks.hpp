// Tells from a program's file which harness it was linked with.
#pragma once

#include "counters/v1/spec.pb.h"
#include "engine/host/system_files.hpp"

namespace counters::engine {

/// NO_HARNESS for any other file, a missing one included. It works for stripped programs.
v1::Harness harness_linked_into(const Path& program);

}  // namespace counters::engine
