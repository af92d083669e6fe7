// libcounters for C++17 and later.
#pragma once

#include "counters/error.hpp"
#include "counters/group.hpp"
#include "counters/machine.hpp"
#include "counters/process.hpp"
#include "counters/reading.hpp"
#include "counters/regions.hpp"
