// One thread's regions: a meter, a stack of open regions and a tree of totals.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "counters/regions.hpp"
#include "meter.hpp"

namespace counters::detail {

class ThreadRegions {
 public:
  static constexpr std::size_t kMaxDepth = 64;

  /// Counts the calling thread, which alone may call begin() and end().
  ThreadRegions(std::string_view events, Flags flags, System& system);

  /// False past kMaxDepth. Allocates only the first time that a path or a depth is reached.
  bool begin(std::string_view name);
  bool end(std::string_view name) noexcept;
  /// For a forked child, whose work is not in its parent's open regions.
  void leave_simulation() const noexcept;

  /// Safe from any thread.
  std::vector<RegionTotal> totals() const;

 private:
  using Children = std::map<std::string, std::size_t, std::less<>>;
  struct Node {
    std::string name, path;
    Totals totals;
    bool is_simulated = false;
    Children children;
    std::uint64_t open = 0;
  };
  struct Frame {
    Node* node;
    Snapshot begin;
  };

  Node& find_child(std::string_view name);
  void measure_overhead();

  Meter meter_;
  bool subtracts_;
  std::optional<double> clock_hz_;
  std::vector<Value> overhead_;
  Snapshot end_;
  std::vector<Frame> frames_;
  std::size_t depth_ = 0;

  mutable std::mutex mutex_;  ///< Guards the nodes against totals().
  std::deque<Node> nodes_;
  Children roots_;
};

}  // namespace counters::detail
