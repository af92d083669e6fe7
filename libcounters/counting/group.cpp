#include "counters/group.hpp"

#include <algorithm>
#include <atomic>

#include "counters/machine.hpp"
#include "libcounters/counting/access.hpp"
#include "libcounters/counting/meter.hpp"
#include "libcounters/counting/values.hpp"
#include "libcounters/kernel/translation.hpp"

namespace counters {
namespace {

enum class State : std::uint8_t {
  kNew = 1,  // Not 0, which is the token of a thread that has opened no group.
  kOpen,     ///< Between the two snapshots of a span.
  kEnded,    ///< The last span is not yet in the totals.
  kRead,     ///< As kEnded, but that was the only span, and a reading has been made of it.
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
    constexpr int kReusedReadings = 4;
    for (int made = 0; made < kReusedReadings; ++made) readings.push_back(blank_reading());
  }

  State get() const noexcept {
    const std::uint64_t word = state.load(std::memory_order_relaxed);
    return word >= detail::kFirstToken ? State::kOpen : static_cast<State>(word);
  }
  std::uint64_t word_for(State next) const noexcept {
    return next == State::kOpen ? owner.token() : static_cast<std::uint64_t>(next);
  }
  void set(State next) noexcept { state.store(word_for(next), std::memory_order_relaxed); }
  bool is_open_on_this_thread() const noexcept {
    return state.load(std::memory_order_relaxed) == detail::thread_token;
  }
  [[gnu::noinline]] void refuse_caller() noexcept {
    set(owner.was_forked() ? State::kForked : State::kOtherThread);
  }

  [[gnu::always_inline]] void add_last_span() noexcept {
    if (totals_are_stale) totals.clear();
    totals_are_stale = false;
    meter.add_span(begin, end, totals);
  }

  /// Picks one of `readings` that no caller holds, makes it `latest`, and returns its contents for
  /// overwriting. If callers hold them all, the last is replaced by a new one.
  [[gnu::always_inline]] auto& take_reading() {
    for (Reading& reading : readings) {
      latest = &reading;
      if (auto* contents = detail::Access::contents_unless_shared(reading)) return *contents;
    }
    renew_latest();
    return *detail::Access::contents_unless_shared(*latest);
  }

  [[gnu::noinline]] void renew_latest() { *latest = blank_reading(); }

  Reading blank_reading() const {
    return detail::Access::make_reading(detail::blank_values(meter.plan()), 0, subtracts);
  }

  double mean_clock_hz() const {
    return (*clock_hz_at_open + probe_clock_speed().value_or(*clock_hz_at_open)) / 2;
  }

  [[gnu::noinline]] void update_reading() {
    const bool is_quick = state.load(std::memory_order_relaxed) == word_for(State::kEnded) &&
                          has_plain_events && totals_are_stale && meter.is_undisturbed(begin, end);
    if (!is_quick) return read_totals();
    auto& contents = take_reading();
    if (!detail::set_undisturbed_values(meter.plan(), {begin.user, end.user}, contents.values)) {
      return read_totals();
    }
    contents.spans = 1;
    contents.derive_ipc();
    set(State::kRead);
    state_of_latest = word_for(State::kRead);
  }

  /// Whether each value is simply the count of a register.
  bool are_events_plain() const {
    return !subtracts && !meter.has_outer_sources() &&
           std::ranges::all_of(meter.plan().events, [](const detail::PlannedEvent& event) {
             return event.parts.size() == 1 && !event.may_be_dead;
           });
  }

  /// A simulated count never includes it, since it is known exactly.
  void subtract_overhead(std::vector<Value>& values) const {
    std::vector<Value> costs;
    if (!subtracts) costs = overhead;
    for (Value& cost : costs) {
      if (cost.source != Source::kSimulated) cost.value = 0;
    }
    detail::subtract_overhead(values, subtracts ? overhead : costs, totals.spans);
  }

  [[gnu::noinline]] void read_totals() {
    State now = get();
    if (now == State::kEnded) {
      add_last_span();
      set(now = State::kAdded);
    }
    state_of_latest = 0;  // Marks `latest` as out of date, in case an allocation below throws.
    auto& contents = take_reading();
    if (now == State::kAdded) {
      detail::note_counting_events(meter.plan(), totals);
      const auto clock_hz = clock_hz_at_open ? std::optional(mean_clock_hz()) : std::nullopt;
      detail::set_values(meter.plan(), totals, clock_hz, contents.values);
      if (subtracts || is_translated) subtract_overhead(contents.values);
      contents.spans = totals.spans;
    } else {
      detail::set_missing(meter.plan(), why_no_values(now), contents.values);
      contents.spans = 0;
    }
    contents.derive_ipc();
    state_of_latest = word_for(now);
  }

  detail::Meter meter;
  detail::Owner owner;
  /// Holds a State, except that the owner's thread token stands for kOpen, so that stop() checks
  /// the state and the thread with one comparison. Atomic only so that a call from the wrong thread
  /// can record that error.
  std::atomic<std::uint64_t> state = static_cast<std::uint64_t>(State::kNew);
  bool totals_are_stale = true;
  detail::Snapshot begin, end;
  detail::Totals totals;
  bool subtracts;
  bool is_translated = detail::is_translated();
  std::optional<double> clock_hz_at_open;
  std::vector<Value> overhead;
  bool has_plain_events = are_events_plain();
  /// A pool of readings, each reused once callers have dropped their copies, so that reading() need
  /// not allocate.
  std::vector<Reading> readings;
  /// The last reading made. It is kept so that reading a span twice gives the same values, and so
  /// that the C API can return pointers into it.
  Reading* latest = nullptr;
  std::uint64_t state_of_latest = 0;  ///< The value of `state` for which `latest` is valid.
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

// start() and stop() are never inlined, so that the constructor's empty spans cost the same as a
// caller's.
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
  if (state == State::kEnded || state == State::kRead) {
    self.add_last_span();
  } else if (state != State::kAdded) {
    if (state == State::kNew) start();
    return;
  }
  self.set(State::kOpen);
  self.meter.begin(self.begin);
}

Reading Group::reading() const { return detail::Access::current_reading(*this); }

Reading Group::overhead() const { return detail::Access::make_reading(impl_->overhead, 1); }

bool Group::uses_user_reads() const noexcept { return impl_->meter.uses_user_reads(); }

const Reading& detail::Access::current_reading(const Group& group) {
  Group::Impl& self = *group.impl_;
  if (self.state.load(std::memory_order_relaxed) != self.state_of_latest) self.update_reading();
  return *self.latest;
}

Group detail::Access::open_group(std::string_view events, Flags flags, System& system) {
  return Group(std::make_unique<Group::Impl>(events, flags, system));
}

}  // namespace counters
