#include "libcounters/counting/planner.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <system_error>

#include "counters/error.hpp"
#include "libcounters/counting/fallbacks.hpp"
#include "libcounters/events/diagnosis.hpp"
#include "libcounters/events/text.hpp"
#include "libcounters/events/topdown.hpp"
#include "libcounters/kernel/probe.hpp"

namespace counters::detail {
namespace {

/// An event that waits for a place in a group.
struct Candidate {
  std::size_t event;
  Target target;
  Topdown topdown = Topdown::kNone;
  int bundle = 0;  ///< As in EventSpec.
};

using Candidates = std::span<const Candidate>;

/// The first candidate, with those that have to be in its group.
Candidates first_unit(Candidates all) {
  std::size_t count = 1;
  while (all[0].bundle != 0 && count < all.size() && all[count].bundle == all[0].bundle) ++count;
  return all.first(count);
}

constexpr char kDoNotFit[] =
    "the events in its braces do not fit on the counters together; free a counter (stop other "
    "profilers; sysctl kernel.nmi_watchdog=0)";

/// A group as it fills.
struct OpenGroup {
  PerfGroup group;
  std::vector<Candidate> members;

  /// The index of `members.front()` in `group`: 1 if a `slots` event was added as the leader
  /// without being requested, else 0.
  std::size_t first_member() const { return group.size() - members.size(); }

  void keep_first(std::size_t count) {
    const std::size_t size = count > 0 ? first_member() + count : 0;
    while (group.size() > size) group.drop_last();
    members.resize(count);
  }
};

/// The order in which events join groups. `slots` must lead the top-down metrics. Cycles and
/// instructions come next, because IPC is exact only if they share a group. Events in braces all
/// have one rank, and so stay next to each other.
int rank(const Candidate& candidate, const EventSpec& spec, bool is_with_topdown) {
  if (candidate.bundle != 0) return is_with_topdown ? 0 : 5;
  if (candidate.topdown != Topdown::kNone) return candidate.topdown == Topdown::kSlots ? 0 : 1;
  if (spec.event == "cycles") return 2;
  return spec.event == "instructions" ? 3 : 4;
}

/// Adds the event to `group`, and returns 0 or errno. On EINVAL it tries again without
/// exclude_guest, which Apple's PMUs require but PMUs without filters reject.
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
    add_fallbacks(plan_, specs_, flags_, system_);
    return std::move(plan_);
  }

 private:
  std::vector<Candidate> candidates(Counted counted, const Pmu* pmu) const {
    std::vector<Candidate> found;
    std::set<int> with_topdown;
    for (std::size_t event = 0; event < specs_.size(); ++event) {
      for (const Target& target : specs_[event].targets) {
        if (specs_[event].counted != counted || target.pmu != pmu) continue;
        found.push_back({event, target, topdown_role(target.encoding, pmu), specs_[event].bundle});
        if (found.back().topdown != Topdown::kNone) with_topdown.insert(found.back().bundle);
      }
    }
    std::ranges::stable_sort(found, {}, [&](const Candidate& each) {
      return rank(each, specs_[each.event], with_topdown.contains(each.bundle));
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

  /// Adds the event in the widest scope permitted. On failure, records the reason in the planned
  /// event.
  bool add(PerfGroup& group, const Candidate& candidate) {
    const EventSpec& spec = specs_[candidate.event];
    Value& blank = plan_.events[candidate.event].blank;
    // The kernel's clock events include kernel time even if told to exclude it.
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

  /// Whether `metric` can join the group of `leader`. A top-down metric is a share of its leader's
  /// slots, so it gets the leader's scope whichever scope it asks for.
  bool can_lead(const Candidate& leader, const Candidate& metric) const {
    return leader.topdown != Topdown::kNone &&
           specs_[leader.event].scope == specs_[metric.event].scope;
  }

  bool admit(OpenGroup& open, const Candidate& candidate) {
    if (candidate.topdown == Topdown::kMetric && open.members.empty()) {
      const Pmu* pmu = candidate.target.pmu;
      if (!add(open.group, {candidate.event, {slots_encoding(*pmu), pmu}})) return false;
    } else if (candidate.topdown == Topdown::kMetric &&
               !can_lead(open.members.front(), candidate)) {
      return false;
    }
    if (add(open.group, candidate)) {
      open.members.push_back(candidate);
      return true;
    }
    if (open.members.empty() && open.group.size() > 0) open.group.drop_last();
    return false;
  }

  void give_up(Candidates unit, const std::string& reason) {
    for (const Candidate& each : unit) plan_.events[each.event].blank.reason = reason;
  }

  /// Admits all of them or none.
  bool admit_unit(OpenGroup& open, Candidates unit) {
    const std::size_t before = open.members.size();
    for (const Candidate& candidate : unit) {
      if (admit(open, candidate)) continue;
      open.keep_first(before);
      if (before > 0 || unit.size() == 1) return false;
      OpenGroup alone{PerfGroup(system_)};
      give_up(unit, admit(alone, candidate)
                        ? kDoNotFit
                        : std::string(plan_.events[candidate.event].blank.reason));
      return false;
    }
    return true;
  }

  /// perf_event_open checks that a group fits an empty PMU, but the NMI watchdog may hold a
  /// counter. So members move to `later` until the group really runs.
  void shrink_until_it_runs(OpenGroup& open, std::vector<Candidate>& later) {
    const std::vector<Candidate>& members = open.members;
    const Pmu* pmu = members.front().target.pmu;
    while (members.size() > 1 && specs_[members.front().event].counted == Counted::kByCore &&
           is_on(pmu) && probe(open.group) == Probe::kNeverRuns && is_on(pmu)) {
      const int bundle = members.back().bundle;
      const auto last =
          bundle == 0 ? members.end() - 1 : std::ranges::find(members, bundle, &Candidate::bundle);
      if (last == members.begin()) {
        give_up(members, kDoNotFit);
      } else {
        later.insert(later.begin(), last, members.end());
      }
      open.keep_first(last - members.begin());
    }
  }

  /// Fills one group after another. An event that cannot join a group is tried again in the next
  /// one, and is given up only if it fails as a group's first member.
  void pack(std::vector<Candidate> waiting) {
    while (!waiting.empty()) {
      OpenGroup open{PerfGroup(system_)};
      std::vector<Candidate> later;
      for (Candidates left = waiting; !left.empty();) {
        const Candidates unit = first_unit(left);
        if (!admit_unit(open, unit) && !open.members.empty())
          later.insert(later.end(), unit.begin(), unit.end());
        left = left.subspan(unit.size());
      }
      if (!open.members.empty()) shrink_until_it_runs(open, later);
      if (!open.members.empty()) {
        mark_doubtful_events(open);
        keep(std::move(open));
      }
      waiting = std::move(later);
    }
  }

  /// Sets `may_be_dead` on the members that do not count when provoked. On a hybrid CPU only the
  /// PMU of the current core can be tried, and its result is used for the other PMUs too.
  void mark_doubtful_events(OpenGroup& open) {
    const Candidate& first = open.members.front();
    const auto is_never_zero = [&](const Candidate& member) {
      return counts_any_work(plan_.events[member.event].blank);
    };
    if (specs_[first.event].counted == Counted::kBySoftware ||
        std::ranges::all_of(open.members, is_never_zero)) {
      return;
    }
    const std::vector<bool> counts = is_on(first.target.pmu)
                                         ? find_counting_members(open.group, system_)
                                         : std::vector<bool>(open.group.size());
    for (std::size_t index = 0; index < open.members.size(); ++index) {
      PlannedEvent& event = plan_.events[open.members[index].event];
      const bool has_counted = !event.parts.empty() && !event.may_be_dead;
      event.may_be_dead = !has_counted && !counts[open.first_member() + index];
    }
  }

  int core_kind(const Pmu* pmu) const {
    const auto found = std::find(cores_.begin(), cores_.end(), pmu);
    return cores_.size() > 1 && found != cores_.end() ? static_cast<int>(found - cores_.begin())
                                                      : -1;
  }

  void keep(OpenGroup open) {
    const Candidate& first = open.members.front();
    const Counted counted = specs_[first.event].counted;
    std::size_t count = plan_.members + open.first_member();
    for (const Candidate& member : open.members) {
      plan_.events[member.event].parts.push_back({plan_.groups.size(), count++});
    }
    const bool allows_user_reads = counted == Counted::kByCore && wants_user_reads() &&
                                   std::ranges::all_of(open.members, [](const Candidate& each) {
                                     return each.topdown == Topdown::kNone;
                                   });
    append({std::move(open.group), counted, allows_user_reads, core_kind(first.target.pmu)});
  }

  void append(PlannedGroup planned) {
    planned.first_count = plan_.members;
    plan_.members += planned.group.size();
    plan_.groups.push_back(std::move(planned));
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

  /// Whether the PMU accepts events but counts nothing. Only the PMU of the current core can be
  /// tried, and its result is used for the other PMUs too.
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
  /// core. To show whether it did, open a group on each kind of core that has none yet.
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
      append({.group = std::move(canary), .core_kind = static_cast<int>(kind)});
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
