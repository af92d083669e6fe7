#include "counters/group.hpp"

#include <atomic>

#include "access.hpp"
#include "counters/machine.hpp"
#include "meter.hpp"
#include "values.hpp"

namespace counters {
namespace {

enum class State : std::uint8_t {
  kNew = 1,  // 0 is the token of a thread that has opened no group.
  kOpen,     ///< Between the two snapshots of a span.
  kEnded,    ///< The last span is not yet in the totals.
  kAdded,
  kOtherThread,
  kForked,
};

std::string_view why_no_values(State state) {
  switch (state) {
    case State::kNew:
      return "nothing was measured; call start and stop first";
    case State::kOpen:
      return "the span is still open; call stop first";
    case State::kOtherThread:
      return "the group was started or stopped on a thread that did not open it; open a group on "
             "each thread, or count children from the thread that starts them";
    default:
      return "the group was opened before a fork and counts the parent; open a new one in the "
             "child";
  }
}

}  // namespace

struct Group::Impl {
  Impl(std::string_view events, Flags flags, detail::System& system)
      : meter(events, flags, system),
        begin(meter.plan()),
        end(meter.plan()),
        totals(meter.plan()),
        subtracts(detail::has(flags, Flags::kSubtractOverhead)) {
    if (detail::has_estimate(meter.plan())) clock_hz_at_open = probe_clock_speed();
  }

  State get() const noexcept {
    const std::uint64_t word = state.load(std::memory_order_relaxed);
    return word >= detail::kFirstToken ? State::kOpen : static_cast<State>(word);
  }
  void set(State next) noexcept {
    state.store(next == State::kOpen ? owner.token() : static_cast<std::uint64_t>(next),
                std::memory_order_relaxed);
  }
  bool is_open_on_this_thread() const noexcept {
    return state.load(std::memory_order_relaxed) == detail::thread_token;
  }
  [[gnu::noinline]] void refuse_caller() noexcept {
    set(owner.was_forked() ? State::kForked : State::kOtherThread);
  }

  void add_last_span() noexcept {
    if (totals_are_stale) totals.clear();
    totals_are_stale = false;
    meter.add_span(begin, end, totals);
  }

  Reading total_reading() const {
    std::optional<double> clock_hz = clock_hz_at_open;
    if (clock_hz) clock_hz = (*clock_hz + probe_clock_speed().value_or(*clock_hz)) / 2;
    std::vector<Value> values = detail::values_of(meter.plan(), totals, clock_hz);
    if (subtracts) detail::subtract_overhead(values, overhead, totals.spans);
    return detail::Access::make_reading(std::move(values), totals.spans, subtracts);
  }

  detail::Meter meter;
  detail::Owner owner;
  /// A State, but the owner's token in place of kOpen, so that stop() checks both at once. Atomic
  /// only so that a stray thread can leave its mark.
  std::atomic<std::uint64_t> state = static_cast<std::uint64_t>(State::kNew);
  bool totals_are_stale = true;
  detail::Snapshot begin, end;
  detail::Totals totals;
  bool subtracts;
  std::optional<double> clock_hz_at_open;
  std::vector<Value> overhead;
  /// Kept so that a span always reads the same, and so that the C API can point into it.
  std::optional<Reading> cached;
  State cached_state = State::kNew;
};

Group::Group(std::string_view events, Flags flags)
    : Group(std::make_unique<Impl>(events, flags, detail::linux_system())) {}

Group::Group(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {
  constexpr int kEmptySpans = 9;
  std::vector<std::vector<Value>> spans;
  for (int span = 0; span < kEmptySpans; ++span) {
    start();
    stop();
    impl_->add_last_span();
    spans.push_back(detail::values_of(impl_->meter.plan(), impl_->totals, impl_->clock_hz_at_open));
  }
  impl_->overhead = detail::median_values(spans);
  impl_->set(State::kNew);
}

Group::Group(Group&&) noexcept = default;
Group& Group::operator=(Group&&) noexcept = default;
Group::~Group() = default;

// Never inlined, so that the empty spans above cost what a caller's do.
[[gnu::noinline]] void Group::start() noexcept {
  Impl& self = *impl_;
  if (!self.owner.is_caller()) [[unlikely]] {
    return self.refuse_caller();
  }
  self.totals_are_stale = true;
  self.set(State::kOpen);
  self.meter.begin(self.begin);
}

[[gnu::noinline]] void Group::stop() noexcept {
  Impl& self = *impl_;
  if (!self.is_open_on_this_thread()) [[unlikely]] {
    if (!self.owner.is_caller()) self.refuse_caller();
    return;
  }
  self.set(State::kEnded);
  self.meter.end(self.end);
}

void Group::resume() noexcept {
  Impl& self = *impl_;
  if (!self.owner.is_caller()) return self.refuse_caller();
  const State state = self.get();
  if (state == State::kNew) return start();
  if (state != State::kEnded && state != State::kAdded) return;
  if (state == State::kEnded) self.add_last_span();
  self.set(State::kOpen);
  self.meter.begin(self.begin);
}

Reading Group::reading() const {
  Impl& self = *impl_;
  State state = self.get();
  if (state == State::kEnded) {
    self.add_last_span();
    self.set(state = State::kAdded);
    self.cached.reset();
  }
  if (!self.cached || self.cached_state != state) {
    self.cached = state == State::kAdded
                      ? self.total_reading()
                      : detail::Access::make_reading(
                            detail::missing_values(self.meter.plan(), why_no_values(state)), 0);
    self.cached_state = state;
  }
  return *self.cached;
}

Reading Group::overhead() const { return detail::Access::make_reading(impl_->overhead, 1); }

bool Group::uses_user_reads() const noexcept { return impl_->meter.uses_user_reads(); }

Group detail::Access::open_group(std::string_view events, Flags flags, System& system) {
  return Group(std::make_unique<Group::Impl>(events, flags, system));
}

}  // namespace counters
