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

// As begin_region and end_region, for the C API.
bool begin_c_region(const char* name) noexcept;
bool end_c_region(const char* name) noexcept;

}  // namespace counters::detail
