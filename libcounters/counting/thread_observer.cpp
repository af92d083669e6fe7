#include <algorithm>

#include "counters/process.hpp"
#include "libcounters/counting/access.hpp"
#include "libcounters/counting/planner.hpp"
#include "libcounters/counting/values.hpp"

namespace counters {

struct ThreadObserver::Impl {
  struct Watched {
    std::size_t planned;  ///< The index of its group in the plan.
    detail::PerfGroup group;
    std::vector<detail::Position> latest;
  };

  explicit Impl(std::string_view events)
      : plan(detail::open_events(events, Flags::kNoUserReads, system)), whole(plan) {
    plan.watches_all_core_kinds = false;
    for (detail::PlannedGroup& planned : plan.groups) planned.group.set_enabled(false);
    // The fallbacks can measure only the calling process.
    for (detail::PlannedEvent& event : plan.events) {
      if (!event.parts.empty() || event.fallback == detail::Fallback::kNone) continue;
      event.fallback = detail::Fallback::kNone;
      const std::string note = std::exchange(event.blank.note, {});
      event.blank.reason = note.substr(std::min(note.find(": ") + 2, note.size()));
    }
  }

  Reading reading_of(const detail::Totals& totals) const {
    std::vector<Value> values = detail::values_of(plan, totals, std::nullopt);
    // The events' times stand still while no thread runs, and nothing has happened then.
    const bool has_slept = std::ranges::all_of(totals.counts, [](const detail::Count& count) {
      return count.error == 0 && count.running + count.missed == 0;
    });
    for (std::size_t index = 0; has_slept && index < plan.events.size(); ++index) {
      const detail::PlannedEvent& event = plan.events[index];
      if (event.parts.empty()) continue;
      const bool is_software =
          plan.groups[event.parts.front().group].counted == detail::Counted::kBySoftware;
      values[index] = event.blank;
      values[index].reason.clear();
      values[index].value = 0;
      values[index].source = is_software ? Source::kSoftware : Source::kHardware;
    }
    return detail::Access::make_reading(std::move(values), 1);
  }

  detail::System& system = detail::linux_system();
  detail::Plan plan;
  detail::Totals whole;
  std::vector<Watched> watched;
  detail::Nanoseconds latest_time{};
};

ThreadObserver::ThreadObserver(std::string_view events) : impl_(std::make_unique<Impl>(events)) {}
ThreadObserver::ThreadObserver(ThreadObserver&&) noexcept = default;
ThreadObserver& ThreadObserver::operator=(ThreadObserver&&) noexcept = default;
ThreadObserver::~ThreadObserver() = default;

int ThreadObserver::add(int thread) {
  Impl& self = *impl_;
  if (thread <= 0) return EINVAL;
  if (self.plan.groups.empty()) return EACCES;
  std::vector<Impl::Watched> added;
  for (std::size_t index = 0; index < self.plan.groups.size(); ++index) {
    detail::PerfGroup group(self.system, thread);
    for (perf_event_attr attr : self.plan.groups[index].group.attributes()) {
      attr.inherit = 1;
      if (const int error = group.add(attr)) return error;
    }
    std::vector<detail::Position> positions(group.size());
    added.push_back({index, std::move(group), std::move(positions)});
  }
  std::ranges::move(added, std::back_inserter(self.watched));
  return 0;
}

void ThreadObserver::clear() { impl_->watched.clear(); }

void ThreadObserver::start() {
  impl_->latest_time = impl_->system.now();
  for (Impl::Watched& each : impl_->watched) each.group.set_enabled(true);
}

Reading ThreadObserver::lap() {
  constexpr int kMostReads = 100;
  Impl& self = *impl_;
  detail::Totals totals(self.plan);
  for (Impl::Watched& each : self.watched) {
    detail::GroupSnapshot snapshot(each.group.size());
    // The kernel refuses to read a group while a thread that inherited it is half gone.
    for (int reads = 0; reads == 0 || (snapshot.result == -ECHILD && reads < kMostReads); ++reads)
      each.group.read(snapshot);
    const std::size_t first = self.plan.groups[each.planned].first_count;
    for (std::size_t member = 0; member < each.latest.size(); ++member) {
      const detail::Position now = snapshot.decode(member);
      totals.counts[first + member].add(each.latest[member], now);
      if (now.error != 0) continue;
      self.whole.counts[first + member].add(std::exchange(each.latest[member], now), now);
    }
  }
  const detail::Nanoseconds now = self.system.now();
  totals.wall = now - std::exchange(self.latest_time, now);
  self.whole.wall += totals.wall;
  detail::note_counting_events(self.plan, totals);
  return self.reading_of(totals);
}

Reading ThreadObserver::total() const { return impl_->reading_of(impl_->whole); }

}  // namespace counters
