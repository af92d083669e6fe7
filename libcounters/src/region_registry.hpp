// The regions of the whole process.
#pragma once

#include <cstdint>
#include <vector>

#include "counters/regions.hpp"

namespace counters::detail {

struct RegionReport {
  std::vector<RegionTotal> regions;  ///< Sorted by path.
  std::uint64_t dropped = 0;         ///< Calls for which begin_region() was false.
};

RegionReport report_regions();

}  // namespace counters::detail
