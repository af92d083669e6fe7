#include "libcounters/counting/meter.hpp"

#include <algorithm>

#include "libcounters/counting/planner.hpp"
#include "libcounters/kernel/registers.hpp"
#include "libcounters/kernel/translation.hpp"

namespace counters::detail {

Snapshot::Snapshot(const Plan& plan) {
  for (const PlannedGroup& planned : plan.groups) groups.emplace_back(planned.group.size());
}

void note_counting_events(Plan& plan, const Totals& totals) noexcept {
  for (PlannedEvent& event : plan.events) {
    if (!event.may_be_dead) continue;
    event.may_be_dead = std::ranges::all_of(
        event.parts, [&](const Part& part) { return totals.counts[part.count].raw == 0; });
  }
}

Meter::Meter(std::string_view events, Flags flags, System& system)
    : system_(system),
      registers_(system.registers()),
      plan_(open_events(events, flags, system)),
      with_children_(has(flags, Flags::kChildren)) {
  for (const PlannedGroup& planned : plan_.groups) {
    if (planned.counted == Counted::kByCore) break;
    ++first_core_;
    first_core_count_ += std::ssize(planned.group);
  }
  bool is_translated = false;
  for (const PlannedEvent& event : plan_.events) {
    if (event.fallback == Fallback::kNone) continue;
    if (event.fallback == Fallback::kTranslator)
      is_translated = true;
    else
      (event.fallback == Fallback::kCpuTime ? needs_cpu_time_ : needs_usage_) = true;
  }
  has_outer_sources_ = first_core_ > 0 || needs_usage_ || needs_cpu_time_ || is_translated;
  select_system_calls();
  if (is_translated) {
    begin_ = read_under_translator<Edge::kBegin>;
    end_ = read_under_translator<Edge::kEnd>;
    return;
  }
  choose_faster_reads();
  wall_is_page_clock_ = uses_user_reads_ && pages_.front()->cap_user_time_zero;
  reads_only_pages_ = wall_is_page_clock_ && !has_outer_sources_;
  if (reads_only_pages_) begin_ = begin_core_;
}

Nanoseconds Meter::page_clock() const noexcept {
  return registers_ == nullptr ? read_page_clock(*pages_.front(), NativeRegisters(registers_))
                               : read_page_clock(*pages_.front(), SeamRegisters(registers_));
}

Nanoseconds Meter::wall_of(const Snapshot& snapshot) const noexcept {
  return snapshot.is_user && wall_is_page_clock_ ? snapshot.user.clock() : snapshot.wall;
}

void Meter::begin_from_outside(const Meter& meter, Snapshot& snapshot) noexcept {
  if (meter.has_outer_sources_) meter.read_outer_sources<Edge::kBegin>(snapshot);
  if (!meter.wall_is_page_clock_) snapshot.wall = meter.system_.now();
  meter.begin_core_(meter, snapshot);
}

[[gnu::noinline]] void Meter::finish_end(const Meter& meter, Snapshot& snapshot) noexcept {
  if (!meter.wall_is_page_clock_) snapshot.wall = meter.system_.now();
  if (meter.has_outer_sources_) meter.read_outer_sources<Edge::kEnd>(snapshot);
}

template <Edge kEdge>
[[gnu::noinline]] void Meter::read_by_system_call(const Meter& meter, Snapshot& snapshot) noexcept {
  const std::size_t count = snapshot.groups.size();
  snapshot.is_user = false;
  if (kEdge == Edge::kBegin && meter.wall_is_page_clock_) snapshot.wall = meter.page_clock();
  // The first group holds cycles and instructions, so it is read nearest to the measured code.
  for (std::size_t step = meter.first_core_; step < count; ++step) {
    const std::size_t i = kEdge == Edge::kEnd ? step : count - 1 - (step - meter.first_core_);
    meter.plan_.groups[i].group.read(snapshot.groups[i]);
  }
  if constexpr (kEdge == Edge::kEnd) {
    if (meter.wall_is_page_clock_) snapshot.wall = meter.page_clock();
    finish_end(meter, snapshot);
  }
}

template <Edge kEdge>
void Meter::read_under_translator(const Meter& meter, Snapshot& snapshot) noexcept {
  const OwnWork own;
  snapshot.translated_instructions = programs_instructions();
  (kEdge == Edge::kBegin ? begin_from_outside : read_by_system_call<Edge::kEnd>)(meter, snapshot);
}

template <Edge kEdge>
[[gnu::noinline]] void Meter::read_again(const Meter& meter, Snapshot& snapshot) noexcept {
  (kEdge == Edge::kBegin ? meter.begin_core_ : meter.end_)(meter, snapshot);
}

template <std::size_t N, Edge kEdge, typename Cpu>
void Meter::read_in_user_space(const Meter& meter, Snapshot& snapshot) noexcept {
  if constexpr (kEdge == Edge::kBegin) snapshot.is_user = true;
  const Pass pass = read_pages<N, kEdge>(meter.pages_, Cpu(meter.registers_), snapshot.user);
  if (pass == Pass::kOffCounter) return read_by_system_call<kEdge>(meter, snapshot);
  if (pass == Pass::kRewritten) return read_again<kEdge>(meter, snapshot);
  if constexpr (kEdge == Edge::kEnd) {
    snapshot.is_user = true;
    if (!meter.reads_only_pages_) finish_end(meter, snapshot);
  }
}

template <typename Cpu, std::size_t N>
void Meter::select_user_reads(std::size_t members) noexcept {
  if constexpr (N > 1) {
    if (members < N) return select_user_reads<Cpu, N - 1>(members);
  }
  begin_core_ = read_in_user_space<N, Edge::kBegin, Cpu>;
  end_ = read_in_user_space<N, Edge::kEnd, Cpu>;
  uses_user_reads_ = true;
}

void Meter::select_system_calls() noexcept {
  begin_ = begin_from_outside;
  begin_core_ = read_by_system_call<Edge::kBegin>;
  end_ = read_by_system_call<Edge::kEnd>;
  uses_user_reads_ = false;
}

Nanoseconds Meter::time_reads(Snapshot& scratch) const noexcept {
  constexpr int kTrials = 7;
  auto shortest = Nanoseconds::max();
  for (int trial = 0; trial < kTrials; ++trial) {
    const Nanoseconds before = system_.now();
    begin_core_(*this, scratch);
    shortest = std::min(shortest, system_.now() - before);
  }
  return shortest;
}

// Switches to user-space reads if they are possible and faster than read(). They are not tried with
// several hardware groups, which are multiplexed, so that most would need read() anyway. They are
// slower where a hypervisor traps each register read: one system call for the whole group then
// costs less.
void Meter::choose_faster_reads() {
  if (plan_.groups.size() != first_core_ + 1) return;
  PlannedGroup& planned = plan_.groups.back();
  if (!planned.allows_user_reads || planned.group.size() > kMaxUserReads) return;
  if (registers_ == nullptr && !NativeRegisters::kExist) return;
  // Map the pages before any read(). After a read(), x86 would publish an offset that is wrong by
  // 2^48.
  const auto& pages = planned.group.map_pages();
  if (pages.empty()) return;
  std::copy(pages.begin(), pages.end(), pages_.begin());

  Snapshot scratch(plan_);
  const Nanoseconds by_system_call = time_reads(scratch);
  if (registers_ == nullptr) {
    select_user_reads<NativeRegisters>(pages.size());
  } else {
    select_user_reads<SeamRegisters>(pages.size());
  }
  if (time_reads(scratch) > by_system_call || !scratch.is_user) {
    select_system_calls();
    planned.group.unmap_pages();
  }
}

void Meter::add_group(const Snapshot& begin, const Snapshot& end, std::size_t group,
                      Totals& totals) noexcept {
  const auto decode = [&](const Snapshot& snapshot, std::size_t member) {
    return snapshot.is_user && group >= first_core_ ? snapshot.user.decode(member)
                                                    : snapshot.groups[group].decode(member);
  };
  const PlannedGroup& planned = plan_.groups[group];
  const auto counts = std::span(totals.counts).subspan(planned.first_count, planned.group.size());
  for (std::size_t member = 0; member < counts.size(); ++member) {
    counts[member].add(decode(begin, member), decode(end, member));
  }
  // A multiplexed count cannot be scaled from mapped pages that have no clock. read() gives the
  // times, so later spans use read().
  if (counts.front().missed > 0 && !counts.front().times_known) select_system_calls();
}

[[gnu::noinline]] void Meter::add_all_sources(const Snapshot& begin, const Snapshot& end,
                                              Totals& totals) noexcept {
  for (std::size_t group = first_core_; group < plan_.groups.size(); ++group) {
    add_group(begin, end, group, totals);
  }
  // Each update of a page rounds its clock anew, which can set it back by a nanosecond.
  totals.wall += std::max(wall_of(end) - wall_of(begin), Nanoseconds{});
  if (has_outer_sources_) add_outer_sources(begin, end, totals);
}

[[gnu::noinline]] void Meter::add_outer_sources(const Snapshot& begin, const Snapshot& end,
                                                Totals& totals) noexcept {
  for (std::size_t group = 0; group < first_core_; ++group) add_group(begin, end, group, totals);
  totals.translated_instructions +=
      static_cast<std::int64_t>(end.translated_instructions - begin.translated_instructions);
  if (totals.cpu_time && begin.cpu_time && end.cpu_time) {
    *totals.cpu_time += *end.cpu_time - *begin.cpu_time;
  } else {
    totals.cpu_time.reset();
  }
  if (totals.usage && begin.usage && end.usage) {
    totals.usage->minor_faults += end.usage->minor_faults - begin.usage->minor_faults;
    totals.usage->major_faults += end.usage->major_faults - begin.usage->major_faults;
    totals.usage->context_switches += end.usage->context_switches - begin.usage->context_switches;
  } else {
    totals.usage.reset();
  }
}

}  // namespace counters::detail
