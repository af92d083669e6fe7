#include "counters/process.hpp"

#include <algorithm>
#include <map>
#include <system_error>

#include "counters/error.hpp"
#include "libcounters/counting/access.hpp"
#include "libcounters/counting/planner.hpp"
#include "libcounters/counting/values.hpp"

namespace counters {
namespace {

constexpr std::size_t kEveryPass = SIZE_MAX;
constexpr std::string_view kLostCounters =
    "the counters missed much of the CPU time, as they do for a set-uid program; run it as its "
    "owner, or measure a copy without that bit";

/// Whether the counters missed much of the process's work. Some gap is normal: the CPU time in
/// `usage` also includes part of each exec and exit, and its page faults include those that the
/// kernel takes on the program's behalf. Only a gap that neither explains counts as a loss.
bool misses_much(detail::Nanoseconds counted, std::optional<double> counted_faults,
                 const ProcessUsage& usage) {
  constexpr double kProcessNs = 500e3;
  constexpr double kFreeingNsPerByte = 0.25;
  constexpr double kFewestFaultsOfAProcess = 10;
  const auto used_ns = static_cast<double>(usage.cpu_time.count());
  const double missed_ns = used_ns - static_cast<double>(counted.count());
  const auto faults = static_cast<double>(usage.minor_faults + usage.major_faults);
  const double most_processes =
      1 + std::min(static_cast<double>(usage.context_switches), faults / kFewestFaultsOfAProcess);
  const double of_exits_ns =
      most_processes * (kProcessNs + kFreeingNsPerByte * static_cast<double>(usage.max_rss_bytes));
  const bool misses_faults = counted_faults && *counted_faults < 0.75 * faults - 15;
  return counted.count() == 0 || missed_ns > of_exits_ns + 0.05 * used_ns ||
         (misses_faults && missed_ns > 0.3 * used_ns);
}

}  // namespace

struct ProcessCounter::Impl {
  // Adds page-faults as a last, hidden event, which helps to tell whether the counters were lost.
  Impl(std::string_view events, detail::System& used)
      : system(used), plan(detail::open_events(events, Flags::kNoUserReads, used, "page-faults")) {
    // The plan's events stay open, though disabled, because opening an event is slow whenever the
    // system has no other one open.
    plan.watches_all_core_kinds = false;
    pass_of.resize(plan.groups.size(), kEveryPass);
    // Only groups of one PMU compete for counters.
    std::map<std::pair<int, std::uint32_t>, std::size_t> groups_of_pmu;
    for (std::size_t group = 0; group < plan.groups.size(); ++group) {
      detail::PlannedGroup& planned = plan.groups[group];
      planned.group.set_enabled(false);
      if (planned.counted == detail::Counted::kBySoftware) continue;
      const bool is_core = planned.counted == detail::Counted::kByCore;
      const std::uint32_t other_pmu = is_core ? 0 : planned.group.attributes().front().type;
      pass_of[group] = groups_of_pmu[{planned.core_kind, other_pmu}]++;
      passes = std::max(passes, pass_of[group] + 1);
    }
  }

  /// Returns the longest time that a group was enabled, if any could be read.
  std::optional<detail::Nanoseconds> read(detail::Totals& totals) const {
    std::optional<detail::Nanoseconds> enabled;
    for (std::size_t group = 0; group < opened.size(); ++group) {
      const detail::PlannedGroup& planned = plan.groups[group];
      const auto counts =
          std::span(totals.counts).subspan(planned.first_count, planned.group.size());
      detail::GroupSnapshot snapshot(counts.size());
      snapshot.result = -errors[group];
      if (errors[group] == 0) opened[group].read(snapshot);
      for (std::size_t member = 0; member < counts.size(); ++member) {
        counts[member].add({}, snapshot.decode(member));
      }
      if (snapshot.decode(0).error != 0) continue;
      enabled = std::max(enabled.value_or(detail::Nanoseconds()),
                         detail::Nanoseconds(snapshot.decode(0).enabled));
    }
    return enabled;
  }

  /// Why the event's counters give no value for this execution, or empty if they give one.
  std::string find_gap(const detail::PlannedEvent& event) const {
    for (const detail::Part& part : event.parts) {
      if (errors[part.group] == EAGAIN) return "it is counted in another pass";
      if (errors[part.group] != 0) {
        return "it cannot be opened on the process (" +
               std::generic_category().message(errors[part.group]) +
               "); count a process of your own user";
      }
    }
    return std::string(is_lost && !event.parts.empty() ? kLostCounters : "");
  }

  detail::System& system;
  detail::Plan plan;
  std::vector<std::size_t> pass_of;
  std::size_t passes = 1;
  std::vector<detail::PerfGroup> opened;
  std::vector<int> errors;  ///< An errno for each group; EAGAIN if the group is in another pass.
  bool is_lost = false;
};

ProcessCounter::ProcessCounter(std::string_view events)
    : impl_(std::make_unique<Impl>(events, detail::linux_system())) {}
ProcessCounter::ProcessCounter(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
ProcessCounter::ProcessCounter(ProcessCounter&&) noexcept = default;
ProcessCounter& ProcessCounter::operator=(ProcessCounter&&) noexcept = default;
ProcessCounter::~ProcessCounter() = default;

std::size_t ProcessCounter::passes() const noexcept { return impl_->passes; }
bool ProcessCounter::lost_counters() const noexcept { return impl_->is_lost; }

void ProcessCounter::attach(int pid, std::size_t pass) {
  Impl& self = *impl_;
  if (pid <= 0 || pass >= self.passes) {
    throw Error(ErrorCode::kInvalidArgument,
                "attach takes a process id, and a pass below passes()");
  }
  self.opened.clear();
  self.errors.clear();
  for (std::size_t group = 0; group < self.plan.groups.size(); ++group) {
    detail::PerfGroup& copy = self.opened.emplace_back(self.system, pid);
    int error = self.pass_of[group] == kEveryPass || self.pass_of[group] == pass ? 0 : EAGAIN;
    for (perf_event_attr attr : self.plan.groups[group].group.attributes()) {
      attr.inherit = 1;
      attr.enable_on_exec = copy.size() == 0;
      if (error == 0) error = copy.add(attr);
    }
    self.errors.push_back(error);
  }
}

Reading ProcessCounter::detach(const ProcessUsage& usage) {
  Impl& self = *impl_;
  if (self.opened.size() != self.plan.groups.size()) {
    throw Error(ErrorCode::kInvalidArgument, "detach needs an attach before it");
  }
  detail::Totals totals(self.plan);
  totals.wall = usage.wall_time;
  totals.cpu_time = usage.cpu_time;
  totals.usage = {usage.minor_faults, usage.major_faults, usage.context_switches};
  const std::optional<detail::Nanoseconds> enabled = self.read(totals);
  self.opened.clear();
  detail::note_counting_events(self.plan, totals);
  std::vector<Value> values = detail::values_of(self.plan, totals, std::nullopt);
  const std::size_t asked = self.plan.events.size() - 1;
  self.is_lost = enabled && misses_much(*enabled, values[asked].value, usage);
  values.erase(values.begin() + static_cast<std::ptrdiff_t>(asked));
  for (std::size_t index = 0; index < asked; ++index) {
    const std::string gap = self.find_gap(self.plan.events[index]);
    if (!gap.empty()) values[index] = detail::stand_in(self.plan.events[index].blank, totals, gap);
  }
  return detail::Access::make_reading(std::move(values), 1);
}

ProcessCounter detail::Access::open_process_counter(std::string_view events, System& system) {
  return ProcessCounter(std::make_unique<ProcessCounter::Impl>(events, system));
}

}  // namespace counters
