#include "libcounters/regions/thread_regions.hpp"

#include <pthread.h>
#include <mutex>
#include <thread>

#include "counters/machine.hpp"
#include "libcounters/counting/access.hpp"
#include "libcounters/counting/same_name.hpp"
#include "libcounters/counting/values.hpp"
#include "libcounters/regions/simulated_region.hpp"

namespace counters::detail {

RegionNode::RegionNode(std::string_view own_name, RegionNode* outer, const Plan& plan)
    : name(own_name),
      path(outer == nullptr ? name : outer->path + "/" + name),
      parent(outer),
      depth(outer == nullptr ? 1 : outer->depth + 1),
      is_simulated(simulated_region() != nullptr && path == simulated_region()),
      totals(plan),
      begin(plan) {}

[[gnu::noinline]] void RarelyContendedLock::wait_and_lock() noexcept {
  // Sleeping is a cancellation point, and a cancellation would unwind through noexcept.
  int was_cancellable = 0;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &was_cancellable);
  while (is_held_.exchange(true, std::memory_order_acquire)) {
    std::this_thread::sleep_for(std::chrono::microseconds(1));
  }
  pthread_setcancelstate(was_cancellable, nullptr);
}

ThreadRegions::ThreadRegions(std::string_view events, Flags flags, System& system)
    : meter_(events, flags, system),
      subtracts_(has(flags, Flags::kSubtractOverhead)),
      end_(meter_.plan()) {
  if (has_estimate(meter_.plan())) clock_hz_ = probe_clock_speed();
  measure_overhead();
}

// Measures the cost of an empty region. This also faults in the code and the snapshots, so that the
// first real region does not count those page faults.
void ThreadRegions::measure_overhead() {
  constexpr int kEmptySpans = 9;
  std::vector<std::vector<Value>> spans;
  for (int span = 0; span < kEmptySpans; ++span) {
    end(begin(""));
    spans.push_back(values_of(meter_.plan(), nodes_.front().totals, clock_hz_));
    nodes_.front().totals.clear();
  }
  overhead_ = median_values(spans);
  nodes_.clear();
  outermost_.clear();
  last_begun_ = nullptr;
}

[[gnu::noinline]] RegionNode* ThreadRegions::find_child(std::string_view name) {
  RegionNode::Children& children = innermost_ == nullptr ? outermost_ : innermost_->children;
  auto found = children.find(name);
  if (found == children.end()) {
    if (innermost_ != nullptr && innermost_->depth == kMaxDepth) return nullptr;
    const std::lock_guard lock(lock_);
    found = children.emplace(name, &nodes_.emplace_back(name, innermost_, meter_.plan())).first;
  }
  if (last_begun_ != nullptr) last_begun_->follower = found->second;
  return found->second;
}

[[gnu::noinline]] const RegionNode* ThreadRegions::begin(std::string_view name) {
  RegionNode* node = last_begun_ != nullptr ? last_begun_->follower : nullptr;
  if (node == nullptr || node->parent != innermost_ || !is_same_name(node->name, name))
      [[unlikely]] {
    node = find_child(name);
    if (node == nullptr) return node;
  }
  innermost_ = last_begun_ = node;
  node->begun.store(node->begun.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  meter_.begin(node->begin);
  if (node->is_simulated) toggle_simulation();
  return node;
}

// Ends the innermost region if `is_meant` accepts it. The snapshot is taken first, so that finding
// the name's length and comparing the name are not counted.
template <typename IsMeant>
[[gnu::always_inline]] inline bool ThreadRegions::end_if(const IsMeant& is_meant) noexcept {
  RegionNode* const node = innermost_;
  if (node == nullptr) return false;
  if (node->is_simulated) toggle_simulation();
  meter_.end(end_);
  if (!is_meant(*node)) {
    if (node->is_simulated) toggle_simulation();
    return false;
  }
  innermost_ = node->parent;
  const std::lock_guard lock(lock_);
  meter_.add_span(node->begin, end_, node->totals);
  return true;
}

[[gnu::noinline]] bool ThreadRegions::end(std::string_view name) noexcept {
  return end_if([&](const RegionNode& node) { return is_same_name(node.name, name); });
}

[[gnu::noinline]] bool ThreadRegions::end(const char* name) noexcept {
  return end_if([&](const RegionNode& node) { return is_same_name(node.name, name); });
}

[[gnu::noinline]] bool ThreadRegions::end(const RegionNode* region) noexcept {
  return end_if([&](const RegionNode& node) { return &node == region; });
}

void ThreadRegions::leave_simulation() const noexcept {
  for (const RegionNode* node = innermost_; node != nullptr; node = node->parent) {
    if (node->is_simulated) toggle_simulation();
  }
}

std::vector<RegionTotal> ThreadRegions::totals() {
  const std::lock_guard lock(lock_);
  Plan& plan = meter_.plan();
  for (const RegionNode& node : nodes_) note_counting_events(plan, node.totals);
  std::vector<RegionTotal> totals;
  for (const RegionNode& node : nodes_) {
    const std::uint64_t calls = node.totals.spans;
    std::vector<Value> values = blank_values(plan);
    if (calls == 0) {
      set_missing(plan, "no call of the region has ended", values);
    } else {
      set_values(plan, node.totals, clock_hz_, values);
    }
    if (subtracts_) subtract_overhead(values, overhead_, calls);
    totals.push_back({node.path, Access::make_reading(std::move(values), calls, subtracts_), calls,
                      1, node.begun - calls});
  }
  return totals;
}

}  // namespace counters::detail
