#include "meter.hpp"

#include <algorithm>

#include "registers.hpp"

namespace counters::detail {

Snapshot::Snapshot(const Plan& plan) {
  for (const PlannedGroup& planned : plan.groups) groups.emplace_back(planned.group.size());
}

Totals::Totals(const Plan& plan) {
  for (const PlannedGroup& planned : plan.groups) counts.emplace_back(planned.group.size());
}

void Totals::clear() noexcept {
  for (std::vector<Count>& group : counts) std::fill(group.begin(), group.end(), Count{});
  wall = {};
  cpu_time = Nanoseconds{};
  usage = Usage{};
  spans = 0;
}

Meter::Meter(std::string_view events, Flags flags, System& system)
    : system_(system),
      registers_(system.registers()),
      plan_(open_events(events, flags, system)),
      with_children_(has(flags, Flags::kChildren)) {
  for (const PlannedGroup& planned : plan_.groups) first_hardware_ += planned.is_hardware ? 0 : 1;
  for (const PlannedEvent& event : plan_.events) {
    if (event.fallback == Fallback::kNone) continue;
    (event.fallback == Fallback::kCpuTime ? needs_cpu_time_ : needs_usage_) = true;
  }
  has_software_ = first_hardware_ > 0 || needs_usage_ || needs_cpu_time_;
  select_system_calls();
  choose_faster_reads();
}

void Meter::finish_end(const Meter& meter, Snapshot& snapshot) noexcept {
  snapshot.wall = meter.system_.now();
  if (meter.has_software_) meter.read_software<Edge::kEnd>(snapshot);
}

template <Edge kEdge>
[[gnu::noinline]] void Meter::read_by_system_call(const Meter& meter, Snapshot& snapshot) noexcept {
  const std::size_t count = snapshot.groups.size();
  snapshot.is_user = false;
  // The first group holds cycles and instructions, so it is read nearest to the measured code.
  for (std::size_t step = meter.first_hardware_; step < count; ++step) {
    const std::size_t i = kEdge == Edge::kEnd ? step : count - 1 - (step - meter.first_hardware_);
    meter.plan_.groups[i].group.read(snapshot.groups[i]);
  }
  if constexpr (kEdge == Edge::kEnd) finish_end(meter, snapshot);
}

template <std::size_t N, Edge kEdge, typename Cpu>
void Meter::read_in_user_space(const Meter& meter, Snapshot& snapshot) noexcept {
  if constexpr (kEdge == Edge::kBegin) snapshot.is_user = true;
  if (!read_pages<N, kEdge>(meter.pages_, Cpu(meter.registers_), snapshot.user)) [[unlikely]] {
    return read_by_system_call<kEdge>(meter, snapshot);
  }
  if constexpr (kEdge == Edge::kEnd) {
    snapshot.is_user = true;
    finish_end(meter, snapshot);
  }
}

template <typename Cpu, std::size_t N>
void Meter::select_user_reads(std::size_t members) noexcept {
  if constexpr (N > 1) {
    if (members < N) return select_user_reads<Cpu, N - 1>(members);
  }
  begin_hardware_ = read_in_user_space<N, Edge::kBegin, Cpu>;
  end_ = read_in_user_space<N, Edge::kEnd, Cpu>;
  uses_user_reads_ = true;
}

void Meter::select_system_calls() noexcept {
  begin_hardware_ = read_by_system_call<Edge::kBegin>;
  end_ = read_by_system_call<Edge::kEnd>;
  uses_user_reads_ = false;
}

Nanoseconds Meter::time_reads(Snapshot& scratch) const noexcept {
  constexpr int kTrials = 7;
  auto shortest = Nanoseconds::max();
  for (int trial = 0; trial < kTrials; ++trial) {
    const Nanoseconds before = system_.now();
    begin_hardware_(*this, scratch);
    shortest = std::min(shortest, system_.now() - before);
  }
  return shortest;
}

// Several hardware groups take turns, so most would need read() anyway. And where a hypervisor
// traps each register read, one system call for the whole group is cheaper.
void Meter::choose_faster_reads() {
  if (plan_.groups.size() != first_hardware_ + 1) return;
  PlannedGroup& planned = plan_.groups.back();
  if (!planned.allows_user_reads || planned.group.size() > kMaxUserReads) return;
  if (registers_ == nullptr && !NativeRegisters::kExist) return;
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

void Meter::add_span(const Snapshot& begin, const Snapshot& end, Totals& totals) noexcept {
  for (std::size_t group = 0; group < totals.counts.size(); ++group) {
    const auto decode = [&](const Snapshot& snapshot, std::size_t member) {
      return snapshot.is_user && group >= first_hardware_ ? snapshot.user.decode(member)
                                                          : snapshot.groups[group].decode(member);
    };
    for (std::size_t member = 0; member < totals.counts[group].size(); ++member) {
      Count& count = totals.counts[group][member];
      count.add(decode(begin, member), decode(end, member));
      // Pages without a clock cannot scale; read() can, so later spans use that.
      if (count.missed > 0 && !count.times_known) select_system_calls();
    }
  }
  totals.wall += end.wall - begin.wall;
  ++totals.spans;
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
