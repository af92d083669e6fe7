// Named regions: totals that accumulate across calls and threads, with no group to pass around.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "counters/export.h"
#include "counters/group.hpp"
#include "counters/reading.hpp"

namespace counters {

/// Chooses what regions count. Throws Error for an unknown event name, for Flags::kChildren (each
/// thread counts its own regions), or if any region has already begun.
COUNTERS_API void configure_regions(std::string_view events, Flags flags = Flags::kNone);

/// Begins a region, nested in the calling thread's innermost open region. Returns false if the
/// region is not counted separately, because it is nested more than 64 deep or memory ran out. Call
/// end_region() only if this returned true.
COUNTERS_API bool begin_region(std::string_view name) noexcept;
/// Ends the calling thread's innermost region. Returns false, with no effect, if that region is not
/// called `name`.
COUNTERS_API COUNTERS_BIND_NOW bool end_region(std::string_view name) noexcept;

namespace detail {
struct RegionNode;
}

/// Counts a scope as a region, which must end on the thread where it began. The ABI tag keeps the
/// linker from mixing this class's inline functions with those of version 0.1, whose layout
/// differs.
class [[gnu::abi_tag("v2")]] Region {
 public:
  explicit Region(const char* name) noexcept : region_(enter(name)) {}
  explicit Region(const std::string& name) noexcept : region_(enter(name)) {}
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region() {
    if (region_ != nullptr) leave(region_);
  }

 private:
  // As begin_region and end_region, but the returned pointer identifies the region, so the name
  // need not be kept.
  COUNTERS_API static const detail::RegionNode* enter(std::string_view name) noexcept;
  COUNTERS_API COUNTERS_BIND_NOW static void leave(const detail::RegionNode* region) noexcept;

  const detail::RegionNode* region_;
};

/// Later versions may append fields.
struct RegionTotal {
  std::string path;           ///< The names from the outermost region inward, joined by `/`.
  Reading reading;            ///< All finished calls, inner regions included.
  std::uint64_t calls = 0;    ///< Finished calls.
  std::uint64_t threads = 0;  ///< Threads that began the region.
  std::uint64_t open = 0;     ///< Calls that began and have not ended; not in `reading`.
};

/// Visits the regions of all threads, living and ended, sorted by path.
COUNTERS_API void for_each_region(const std::function<void(const RegionTotal&)>& visit);
COUNTERS_API std::string regions_text();
/// The line that is written to `COUNTERS_REGIONS_FD` at exit.
COUNTERS_API std::string regions_json();

}  // namespace counters
