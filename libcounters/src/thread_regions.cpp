#include "thread_regions.hpp"

#include "access.hpp"
#include "counters/machine.hpp"
#include "simulated_region.hpp"
#include "values.hpp"

namespace counters::detail {

ThreadRegions::ThreadRegions(std::string_view events, Flags flags, System& system)
    : meter_(events, flags, system),
      subtracts_(has(flags, Flags::kSubtractOverhead)),
      end_(meter_.plan()) {
  if (has_estimate(meter_.plan())) clock_hz_ = probe_clock_speed();
  measure_overhead();
}

// This also faults in the code and the snapshots, which the first region would otherwise count.
void ThreadRegions::measure_overhead() {
  constexpr int kEmptySpans = 9;
  std::vector<std::vector<Value>> spans;
  for (int span = 0; span < kEmptySpans; ++span) {
    begin("");
    end("");
    spans.push_back(values_of(meter_.plan(), nodes_.front().totals, clock_hz_));
    nodes_.front().totals.clear();
  }
  overhead_ = median_values(spans);
  nodes_.clear();
  roots_.clear();
}

ThreadRegions::Node& ThreadRegions::find_child(std::string_view name) {
  Node* parent = depth_ == 0 ? nullptr : frames_[depth_ - 1].node;
  Children& children = parent == nullptr ? roots_ : parent->children;
  if (const auto found = children.find(name); found != children.end()) return nodes_[found->second];
  const std::string own(name);
  const std::string path = parent == nullptr ? own : parent->path + "/" + own;
  const char* simulated = simulated_region();
  nodes_.push_back({own, path, Totals(meter_.plan()), simulated != nullptr && path == simulated});
  children.emplace(own, nodes_.size() - 1);
  return nodes_.back();
}

bool ThreadRegions::begin(std::string_view name) {
  if (depth_ == kMaxDepth) return false;
  if (depth_ == frames_.size()) frames_.push_back({nullptr, Snapshot(meter_.plan())});
  Frame& frame = frames_[depth_];
  {
    const std::lock_guard lock(mutex_);
    frame.node = &find_child(name);
    ++frame.node->open;
  }
  ++depth_;
  meter_.begin(frame.begin);
  if (frame.node->is_simulated) toggle_simulation();
  return true;
}

bool ThreadRegions::end(std::string_view name) noexcept {
  const bool was_simulated = depth_ > 0 && frames_[depth_ - 1].node->is_simulated;
  if (was_simulated) toggle_simulation();
  meter_.end(end_);
  if (depth_ == 0 || frames_[depth_ - 1].node->name != name) {
    if (was_simulated) toggle_simulation();
    return false;
  }
  const Frame& frame = frames_[--depth_];
  const std::lock_guard lock(mutex_);
  meter_.add_span(frame.begin, end_, frame.node->totals);
  --frame.node->open;
  return true;
}

void ThreadRegions::leave_simulation() const noexcept {
  for (std::size_t depth = 0; depth < depth_; ++depth) {
    if (frames_[depth].node->is_simulated) toggle_simulation();
  }
}

std::vector<RegionTotal> ThreadRegions::totals() const {
  const std::lock_guard lock(mutex_);
  std::vector<RegionTotal> totals;
  for (const Node& node : nodes_) {
    const std::uint64_t calls = node.totals.spans;
    std::vector<Value> values =
        calls == 0 ? missing_values(meter_.plan(), "no call of the region has ended")
                   : values_of(meter_.plan(), node.totals, clock_hz_);
    if (subtracts_) subtract_overhead(values, overhead_, calls);
    totals.push_back({node.path, Access::make_reading(std::move(values), calls, subtracts_), calls,
                      1, node.open});
  }
  return totals;
}

}  // namespace counters::detail
