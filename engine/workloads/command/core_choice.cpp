#include "engine/workloads/command/core_choice.hpp"

#include <algorithm>
#include <map>

#include "engine/process/core_lock.hpp"
#include "engine/process/process_tree.hpp"
#include "engine/workloads/command/commands.hpp"
#include "engine/workloads/command/fingerprint.hpp"

namespace counters::engine {
namespace {

using namespace std::chrono_literals;

/// Follows one execution that may use every core, while the run holds only one.
class TrialWatch {
 public:
  TrialWatch(pid_t launcher, const HeldCores& cores, bool holds_all)
      : launcher_(launcher), cores_(cores), holds_all_(holds_all) {}

  /// Returns the time until the next look.
  Nanoseconds look() {
    const auto now = std::chrono::steady_clock::now();
    const Nanoseconds since = now - std::exchange(latest_, now).value_or(now);
    const std::vector<LiveThread> tree = read_process_tree(launcher_);
    const bool overlaps =
        std::ranges::count_if(tree, [&](const LiveThread& each) { return is_working(each); }) > 1;
    watched_ += since;
    // A look is no snapshot, so one sighting may be of processes that followed each other.
    if (overlaps && overlapped_before_) overlapping_ += since;
    if (!holds_all_ && (overlaps || overlapped_before_)) {
      const std::vector<int>& allowed = overlaps ? borrow_free_cpus() : cores_.wide_cpus();
      for (const LiveThread& thread : tree) {
        if (has_confined()) allow_cpus(thread.id, allowed);
      }
    }
    overlapped_before_ = overlaps;
    return std::clamp<Nanoseconds>(watched_ / 30, 200us, 10ms);
  }

  double overlap() const {
    return watched_ > 0ns ? std::chrono::duration<double>(overlapping_) / watched_ : 0;
  }

  bool has_confined() const {
    return !usable_.empty() && usable_.size() < cores_.wide_cpus().size();
  }

 private:
  /// Any thread counts but a parent that only waits for its child, as a shell does. On a busy
  /// machine such a parent wants a CPU for a long time too, but it does little with it.
  bool is_working(const LiveThread& thread) {
    constexpr std::int64_t kRealWorkNs = 1'000'000;
    if (thread.first_child == 0) return true;
    if (thread.running_ns == 0) return false;
    LiveThread& at_first = parents_[thread.id];
    if (at_first.first_child != thread.first_child) at_first = thread;
    return thread.running_ns - at_first.running_ns > kRealWorkNs;
  }

  /// While it keeps several cores busy, it is held to those that no other run has.
  const std::vector<int>& borrow_free_cpus() {
    if (!usable_.empty()) return usable_;
    usable_ = cores_.narrow().cpus;
    for (const int cpu : cores_.wide_cpus()) {
      const std::vector<int> core =
          read_cpus(cpu_directory("/", cpu) / "topology/thread_siblings_list");
      std::optional<Descriptor> lock = try_lock_core("/", core.empty() ? cpu : core.front());
      if (!lock) continue;
      locks_.push_back(std::move(*lock));
      usable_.push_back(cpu);
    }
    return usable_;
  }

  pid_t launcher_;
  const HeldCores& cores_;
  bool holds_all_;
  std::optional<std::chrono::steady_clock::time_point> latest_;
  Nanoseconds watched_{}, overlapping_{};
  bool overlapped_before_ = false;
  std::map<pid_t, LiveThread> parents_;  ///< As each was first seen with its present child.
  std::vector<int> usable_;
  std::vector<Descriptor> locks_;
};

}  // namespace

CoreChoice::CoreChoice(const CommandPlan& plan, HeldCores& cores, const CommandSetting& setting)
    : plan_(plan),
      cores_(cores),
      setting_(setting),
      is_open_(plan.spec.placement().automatic() && cores.wide_cpus().size() > 1),
      sides_(plan.spec.command().commands_size(), {.is_tried = !is_open_}) {}

CoreChoice::Trial CoreChoice::try_out(Launcher& launcher, const Launch& launch,
                                      const std::function<void(pid_t)>& before_exec) {
  TrialWatch watch(launcher.pid(), cores_, cores_.is_wide() || plan_.spec.placement().exclusive());
  Launcher::Execution execution = launcher.execute(
      launch,
      [&](pid_t process) {
        before_exec(process);
        allow_cpus(process, cores_.wide_cpus());
      },
      [&] { return watch.look(); });
  const launcher::Outcome& outcome = execution.outcome;
  const double busy_cores = static_cast<double>(outcome.usage.user_ns + outcome.usage.system_ns) /
                            static_cast<double>(outcome.wall_ns);
  // Starting and ending a process overlaps with its parent for a moment.
  constexpr double kSequentialExtraNs = 500e3;
  const double extra = busy_cores - 1 - kSequentialExtraNs / static_cast<double>(outcome.wall_ns);
  return {std::move(execution), std::max(watch.overlap(), extra), watch.has_confined()};
}

// A program near the threshold would fall on either side by chance, so it keeps what it had.
bool CoreChoice::is_parallel_by_trial(std::size_t side, const Launch& launch,
                                      double overlap) const {
  constexpr double kToStay = 0.02, kAtFirst = 0.1, kToBecome = 0.25;
  if (side >= setting_.earlier.size() || !setting_.earlier[side].automatic_cores()) {
    return overlap >= kAtFirst;
  }
  const v1::Conditions& earlier = setting_.earlier[side];
  if (!earlier.parallel()) return overlap >= kToBecome;
  return overlap >= kToStay ||
         fingerprint_of(launch, plan_.spec.command().commands(int(side))).digest ==
             earlier.fingerprint();
}

Launcher::Execution CoreChoice::execute(Launcher& launcher, std::size_t side, const Launch& launch,
                                        const std::function<void(pid_t)>& before_exec) {
  Side& own = sides_[side];
  Launcher::Execution execution;
  if (std::exchange(own.is_tried, true)) {
    execution = launcher.execute(launch, before_exec);
  } else {
    Trial trial = try_out(launcher, launch, before_exec);
    own.is_parallel = is_parallel_by_trial(side, launch, trial.overlap);
    was_confined_ = was_confined_ || trial.was_confined;
    execution = std::move(trial.execution);
  }
  if (execution.outcome.had_threads && plan_.spec.placement().automatic()) own.is_parallel = true;
  return execution;
}

Launcher::Execution CoreChoice::execute_freely(Launcher& launcher, const Launch& launch) {
  return is_open_ ? try_out(launcher, launch, [](pid_t) {}).execution
                  : launcher.execute(launch, [](pid_t) {});
}

Launcher::Execution CoreChoice::execute_setup(Launcher& launcher, const Launch& setup) {
  Launcher::Execution execution = execute_freely(launcher, setup);
  has_server_ = execution.outcome.stragglers > 0;
  if (has_server_ && is_open_) std::ranges::fill(sides_, Side{true, true});
  return execution;
}

bool CoreChoice::needs_more_cores() const {
  return is_open_ && std::ranges::all_of(sides_, &Side::is_tried) &&
         std::ranges::any_of(sides_, &Side::is_parallel);
}

const Place& CoreChoice::take_place() {
  if (!needs_more_cores()) return cores_.narrow();
  is_open_ = false;
  return cores_.wide();
}

Place choose_place(const CommandPlan& plan, HeldCores& cores, const CommandSetting& setting) {
  if (!plan.spec.placement().automatic() || cores.wide_cpus().size() < 2) return cores.narrow();
  if (plan.spec.has_warmup() && plan.spec.warmup() == 0) return cores.wide();
  CoreChoice choice(plan, cores, setting);
  Commands commands(plan, cores.narrow(), setting);
  for (std::size_t side = 0; side < commands.size(); ++side) {
    commands.check(side,
                   choice.execute(commands.launcher(), side, commands.prepare(side), [](pid_t) {}));
  }
  return choice.take_place();
}

}  // namespace counters::engine
