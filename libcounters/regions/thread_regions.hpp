// One thread's regions: a meter, a stack of open regions and a tree of totals.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "counters/regions.hpp"
#include "libcounters/counting/meter.hpp"

namespace counters::detail {

/// A region at one path.
struct RegionNode {
  using Children = std::map<std::string, RegionNode*, std::less<>>;

  RegionNode(std::string_view own_name, RegionNode* outer, const Plan& plan);

  std::string name, path;
  RegionNode* parent;
  std::size_t depth;  ///< 1 for an outermost region.
  bool is_simulated;
  Totals totals;
  Snapshot begin;  ///< Of the open call. A call within it has a node of its own.
  std::atomic<std::uint64_t> begun = 0;  ///< Calls, ended or not.
  Children children;
  /// A cache: the region that began next, the last time that this region began. In a loop the same
  /// region will follow again, which saves a lookup.
  RegionNode* follower = nullptr;
};

/// A lock that is cheaper than a mutex when it is free, as it nearly always is. A waiter sleeps
/// instead of spinning, so that a holder of lower priority can finish.
class RarelyContendedLock {
 public:
  void lock() noexcept {
    if (is_held_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
      wait_and_lock();
    }
  }
  void unlock() noexcept { is_held_.store(false, std::memory_order_release); }

 private:
  void wait_and_lock() noexcept;

  std::atomic<bool> is_held_ = false;
};

class ThreadRegions {
 public:
  static constexpr std::size_t kMaxDepth = 64;

  /// Counts the calling thread. Other threads may call only totals().
  ThreadRegions(std::string_view events, Flags flags, System& system);

  /// Returns null if the depth would exceed kMaxDepth. Allocates only the first time that a path or
  /// a depth is reached.
  const RegionNode* begin(std::string_view name);
  // Each ends the innermost region, or returns false with no effect if the argument names another.
  bool end(std::string_view name) noexcept;
  bool end(const char* name) noexcept;
  bool end(const RegionNode* region) noexcept;
  /// Turns Callgrind's counting off in a forked child, whose work does not belong to the regions
  /// that its parent has open.
  void leave_simulation() const noexcept;

  /// Safe from any thread.
  std::vector<RegionTotal> totals();

 private:
  RegionNode* find_child(std::string_view name);
  template <typename IsMeant>
  bool end_if(const IsMeant& is_meant) noexcept;
  void measure_overhead();

  Meter meter_;
  bool subtracts_;
  std::optional<double> clock_hz_;
  std::vector<Value> overhead_;
  Snapshot end_;
  RegionNode* innermost_ = nullptr;
  RegionNode* last_begun_ = nullptr;
  RegionNode::Children outermost_;

  RarelyContendedLock lock_;  ///< Guards the list of nodes and their totals against totals().
  std::deque<RegionNode> nodes_;
};

}  // namespace counters::detail
