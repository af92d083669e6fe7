#include "plan.hpp"

#include <algorithm>
#include <system_error>

#include "counters/error.hpp"
#include "diagnosis.hpp"
#include "event_spec.hpp"
#include "probe.hpp"
#include "text.hpp"

namespace counters::detail {
namespace {

/// An event that waits for a place in a group.
struct Candidate {
  std::size_t event;
  Target target;
};

bool is_topdown(const EventSpec& spec) {
  return spec.event.find("topdown") != std::string::npos ||
         spec.event.find("slots") != std::string::npos;
}

/// Intel's topdown events need `slots` as their leader. IPC is exact only within one group.
int rank(const EventSpec& spec) {
  if (spec.event == "slots" || spec.event.ends_with("/slots/")) return 0;
  if (is_topdown(spec)) return 1;
  if (spec.event == "cycles") return 2;
  return spec.event == "instructions" ? 3 : 4;
}

/// Returns 0 or errno. Apple's PMUs insist on exclude_guest, and PMUs without filters reject it.
int join(PerfGroup& group, perf_event_attr attr) {
  const int error = group.add(attr);
  if (error != EINVAL || !attr.exclude_guest) return error;
  attr.exclude_guest = 0;
  return group.add(attr) == 0 ? 0 : error;
}

class Planner {
 public:
  Planner(std::string_view events, std::string_view own_event, Flags flags, System& system)
      : system_(system),
        flags_(flags),
        root_(system.root()),
        pmus_(read_pmus(root_)),
        specs_(resolve_events(events, pmus_)) {
    if (!own_event.empty()) specs_.push_back(resolve_events(own_event, pmus_).front());
    for (const Pmu& pmu : pmus_) {
      if (pmu.is_core) cores_.push_back(&pmu);
    }
    for (const EventSpec& spec : specs_) {
      plan_.events.push_back({.blank = {.name = spec.name,
                                        .event = spec.event,
                                        .unit = spec.unit,
                                        .reason = spec.reason},
                              .scale = spec.scale});
    }
  }

  Plan open() && {
    pack(candidates(Counted::kBySoftware, nullptr));
    for (const Pmu& pmu : pmus_) pack(candidates(Counted::kByOtherPmu, &pmu));
    open_core_events(nullptr);
    for (const Pmu* pmu : cores_) open_core_events(pmu);
    if (cores_.size() > 1) watch_core_kinds();
    enable_groups();
    for (std::size_t event = 0; event < specs_.size(); ++event) fall_back(event);
    if (has(flags_, Flags::kEstimateCycles)) estimate_cycles();
    return std::move(plan_);
  }

 private:
  std::vector<Candidate> candidates(Counted counted, const Pmu* pmu) const {
    std::vector<Candidate> found;
    for (std::size_t event = 0; event < specs_.size(); ++event) {
      for (const Target& target : specs_[event].targets) {
        if (specs_[event].counted == counted && target.pmu == pmu) found.push_back({event, target});
      }
    }
    std::stable_sort(found.begin(), found.end(), [&](const Candidate& a, const Candidate& b) {
      return rank(specs_[a.event]) < rank(specs_[b.event]);
    });
    return found;
  }

  perf_event_attr attributes(Counted counted, const Target& target, Scope scope) const {
    Encoding encoding = target.encoding;
    if (counted == Counted::kByCore && wants_user_reads() && target.pmu != nullptr &&
        target.pmu->has_term("rdpmc") &&
        read_line(root_ / "proc/sys/kernel/perf_user_access") == "1") {
      set_term(*target.pmu, "rdpmc", 1, encoding);  // Arm grants user access event by event.
    }
    perf_event_attr attr{};
    attr.type = encoding.type;
    attr.config = encoding.config[0];
    attr.config1 = encoding.config[1];
    attr.config2 = encoding.config[2];
    attr.inherit = has(flags_, Flags::kChildren);
    attr.exclude_user = scope == Scope::kKernel;
    attr.exclude_kernel = scope == Scope::kUser;
    attr.exclude_hv = scope != Scope::kAll;
    attr.exclude_guest = counted == Counted::kByCore;
    return attr;
  }

  /// The kernel maps no page for an inherited event.
  bool wants_user_reads() const { return !has(flags_, Flags::kChildren | Flags::kNoUserReads); }

  /// Adds the event in the widest scope permitted. On failure, leaves the reason with the event.
  bool add(PerfGroup& group, const Candidate& candidate) {
    const EventSpec& spec = specs_[candidate.event];
    Value& blank = plan_.events[candidate.event].blank;
    // The kernel's clocks count kernel time whatever they are told.
    const bool is_clock = spec.fallback == Fallback::kCpuTime;
    Scope scope = is_clock ? Scope::kUser : spec.scope.value_or(Scope::kAll);
    if (spec.in_kernel && scope == Scope::kUser) {
      blank.reason = "it happens in the kernel, so it would read 0 in user space; drop :u";
      return false;
    }
    int error = join(group, attributes(spec.counted, candidate.target, scope));
    const bool may_narrow =
        !spec.scope && !is_clock && !spec.in_kernel && spec.counted != Counted::kByOtherPmu;
    if ((error == EACCES || error == EPERM) && may_narrow) {
      scope = Scope::kUser;
      error = join(group, attributes(spec.counted, candidate.target, scope));
      if (error == 0) blank.note = explain_user_only(root_);
    }
    if (error != 0) {
      blank.reason = explain_open_failure(spec, scope, error, pmus_, root_);
      return false;
    }
    blank.scope = is_clock ? Scope::kAll : scope;
    if (is_clock && spec.scope.value_or(Scope::kAll) != Scope::kAll) {
      blank.note = "all CPU time: the kernel's clocks take no :u or :k";
    }
    return true;
  }

  bool is_on(const Pmu* pmu) const { return pmu == nullptr || pmu->covers(system_.current_cpu()); }

  /// Fills one group after another. Only a failure as a group's leader is final.
  void pack(std::vector<Candidate> waiting) {
    while (!waiting.empty()) {
      PerfGroup group(system_);
      std::vector<Candidate> members;
      std::vector<Candidate> later;
      for (const Candidate& candidate : waiting) {
        if (add(group, candidate)) {
          members.push_back(candidate);
        } else if (!members.empty()) {
          later.push_back(candidate);
        }
      }
      if (members.empty()) return;
      // The open checks a group against an empty PMU, but the NMI watchdog holds a counter.
      const Pmu* pmu = members.front().target.pmu;
      while (specs_[members.front().event].counted == Counted::kByCore && members.size() > 1 &&
             is_on(pmu) && probe(group) == Probe::kNeverRuns && is_on(pmu)) {
        group.drop_last();
        later.insert(later.begin(), members.back());
        members.pop_back();
      }
      keep(std::move(group), members);
      waiting = std::move(later);
    }
  }

  int core_kind(const Pmu* pmu) const {
    const auto found = std::find(cores_.begin(), cores_.end(), pmu);
    return cores_.size() > 1 && found != cores_.end() ? static_cast<int>(found - cores_.begin())
                                                      : -1;
  }

  void keep(PerfGroup group, const std::vector<Candidate>& members) {
    const Counted counted = specs_[members.front().event].counted;
    bool allows_user_reads = counted == Counted::kByCore && wants_user_reads();
    for (std::size_t member = 0; member < members.size(); ++member) {
      plan_.events[members[member].event].parts.push_back({plan_.groups.size(), member});
      // Topdown registers hold packed fractions, not counts.
      if (is_topdown(specs_[members[member].event])) allows_user_reads = false;
    }
    plan_.groups.push_back({std::move(group), counted != Counted::kBySoftware, allows_user_reads,
                            core_kind(members.front().target.pmu)});
  }

  /// A group of one event that always advances, or an empty one if that cannot be opened.
  PerfGroup open_canary(const Pmu* pmu) const {
    PerfGroup group(system_);
    const std::vector<EventSpec> canary = resolve_events("instructions", pmus_);
    for (const Target& target : canary.front().targets) {
      if (target.pmu == pmu) join(group, attributes(Counted::kByCore, target, Scope::kUser));
    }
    return group;
  }

  /// Only the PMU under the thread can be tried; it stands for the others.
  bool counts_nothing() const {
    const auto own =
        std::find_if(cores_.begin(), cores_.end(), [&](const Pmu* pmu) { return is_on(pmu); });
    PerfGroup canary = open_canary(own != cores_.end() ? *own : nullptr);
    return canary.size() == 1 && probe(canary) == Probe::kCountsNothing;
  }

  /// `pmu` is null for the core PMU of a machine whose sysfs shows none.
  void open_core_events(const Pmu* pmu) {
    std::vector<Candidate> waiting = candidates(Counted::kByCore, pmu);
    if (waiting.empty()) return;
    const std::vector<int> allowed =
        pmu != nullptr && cores_.size() > 1 ? system_.allowed_cpus() : std::vector<int>();
    std::string reason;
    if (!allowed.empty() &&
        std::none_of(allowed.begin(), allowed.end(), [&](int cpu) { return pmu->covers(cpu); })) {
      reason = "only PMU " + pmu->name + " has it, and this thread may not run on its cores";
    } else if (counts_nothing()) {
      reason = kDeadPmu;
    } else {
      return pack(std::move(waiting));
    }
    for (const Candidate& candidate : waiting) {
      std::string& known = plan_.events[candidate.event].blank.reason;
      if (known.empty()) known = reason;
    }
  }

  /// Scaling multiplexed events on a hybrid CPU is right only if the thread stayed on one kind of
  /// core. A group on each other kind shows whether it did.
  void watch_core_kinds() {
    std::vector<int> groups_of(cores_.size());
    for (const PlannedGroup& planned : plan_.groups) {
      if (planned.core_kind >= 0) ++groups_of[planned.core_kind];
    }
    const bool multiplexes = *std::max_element(groups_of.begin(), groups_of.end()) > 1;
    for (std::size_t kind = 0; multiplexes && kind < cores_.size(); ++kind) {
      if (groups_of[kind] > 0) continue;
      PerfGroup canary = open_canary(cores_[kind]);
      if (canary.size() == 0) continue;
      plan_.groups.push_back({std::move(canary), true, false, static_cast<int>(kind)});
      groups_of[kind] = 1;
    }
    plan_.watches_all_core_kinds = std::count(groups_of.begin(), groups_of.end(), 0) == 0;
  }

  void enable_groups() {
    for (std::size_t index = 0; index < plan_.groups.size(); ++index) {
      const int error = plan_.groups[index].group.set_enabled(true);
      if (error == 0) continue;
      plan_.watches_all_core_kinds = false;
      for (PlannedEvent& event : plan_.events) {
        if (std::erase_if(event.parts, [&](const Part& part) { return part.group == index; }) > 0) {
          event.blank.reason = "cannot enable it: " + std::generic_category().message(error) +
                               "; permit ioctl on perf events";
        }
      }
    }
  }

  /// getrusage cannot tell threads that were started after the open from those before.
  bool usage_fits() const {
    return !has(flags_, Flags::kChildren) || read_status(root_, "Threads") == "1";
  }

  /// Every process has taken faults by now, unless a sandbox leaves them out of getrusage.
  bool is_kept(Fallback fallback) const {
    if (fallback == Fallback::kNone) return false;
    if (fallback == Fallback::kCpuTime || fallback == Fallback::kSwitches) return true;
    const std::optional<Usage> usage = system_.usage(true);
    return usage && usage->minor_faults > 0;
  }

  void fall_back(std::size_t index) {
    const EventSpec& spec = specs_[index];
    PlannedEvent& event = plan_.events[index];
    if (!event.parts.empty()) return event.blank.reason.clear();
    event.blank.note.clear();
    const bool is_clock = spec.fallback == Fallback::kCpuTime;
    const bool needs_split = spec.scope.value_or(Scope::kAll) != Scope::kAll && !is_clock;
    if (!is_kept(spec.fallback) || (needs_split && !spec.in_kernel) || !usage_fits()) return;
    event.fallback = spec.fallback;
    event.blank.scope = Scope::kAll;
    event.blank.note =
        (is_clock ? "from the CPU clock: " : "from getrusage: ") + event.blank.reason;
    event.blank.reason.clear();
  }

  void estimate_cycles() {
    const auto clock =
        std::find_if(plan_.events.begin(), plan_.events.end(), [](const auto& event) {
          return event.blank.event == "task-clock" && !event.parts.empty();
        });
    for (std::size_t index = 0; index < specs_.size(); ++index) {
      PlannedEvent& event = plan_.events[index];
      if (event.blank.event != "cycles" || !event.parts.empty() ||
          specs_[index].scope.value_or(Scope::kAll) != Scope::kAll) {
        continue;
      }
      if (clock != plan_.events.end()) {
        event.parts = clock->parts;
      } else if (usage_fits()) {
        event.fallback = Fallback::kCpuTime;
      } else {
        continue;
      }
      event.is_estimate = true;
      event.blank.scope = Scope::kAll;
      event.blank.note = "CPU time times the probed clock speed: " + event.blank.reason;
      event.blank.reason.clear();
    }
  }

  System& system_;
  Flags flags_;
  std::filesystem::path root_;
  std::vector<Pmu> pmus_;
  std::vector<const Pmu*> cores_;
  std::vector<EventSpec> specs_;
  Plan plan_;
};

}  // namespace

Plan open_events(std::string_view events, Flags flags, System& system, std::string_view own_event) {
  constexpr auto kKnown = static_cast<std::uint64_t>(
      Flags::kChildren | Flags::kEstimateCycles | Flags::kSubtractOverhead | Flags::kNoUserReads);
  if ((static_cast<std::uint64_t>(flags) & ~kKnown) != 0) {
    throw Error(ErrorCode::kInvalidArgument,
                "flags " + std::to_string(static_cast<std::uint64_t>(flags) & ~kKnown) +
                    " are unknown to this version of libcounters");
  }
  return Planner(events, own_event, flags, system).open();
}

}  // namespace counters::detail
