#include "engine/doctor/verification.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <functional>
#include <thread>

#include "base/descriptor.hpp"
#include "base/failure.hpp"
#include "base/text.hpp"
#include "counters/counters.hpp"
#include "engine/doctor/checks.hpp"
#include "engine/doctor/known_loops.hpp"
#include "engine/host/host.hpp"
#include "engine/host/mapping.hpp"
#include "engine/process/spawn.hpp"

namespace counters::engine {
namespace {

// User space alone has a known answer, and needs the least permission.
constexpr std::string_view kKnownEvents = "cycles:u,instructions:u";
constexpr std::uint64_t kKnownTurns = 1'000'000;
/// x86 counts about one instruction for each interrupt.
constexpr double kExactTolerance = 0.001;
/// Starting a thread or a process does not always take the same instructions.
constexpr double kChildTolerance = 0.01;

/// Thrown by a check that this machine cannot make.
struct NotTried {
  std::string reason;
  Check::Outcome outcome = Check::SKIPPED;
};

/// Counts that many turns of the known loop, and a fixed amount of other work.
using CountTurns = std::function<Reading(std::uint64_t turns)>;

Check outcome_of(bool has_held, const std::string& finding) {
  Check check;
  check.set_outcome(has_held ? Check::OK : Check::FAILED);
  check.set_finding(finding);
  return check;
}

/// An event that cannot be opened skips the check. One that opens and then has no value fails it.
Group open_or_skip(std::string_view events, Flags flags = Flags::kNone) {
  Group group(events, flags);
  const Reading trial = group.measure([] { known_loop(1000); });
  for (std::size_t index = 0; index < trial.size(); ++index) {
    const Value& value = trial[index];
    const bool was_opened = value.value || value.enabled.count() > 0;
    if (!was_opened && value.event != "ipc") throw NotTried{value.reason};
  }
  return group;
}

Group open_with_register_reads() {
  Group group = open_or_skip(kKnownEvents);
  if (group.uses_user_reads()) return group;
  throw NotTried{
      "they are not permitted here, or are slower than read(); on arm64, permit them with: sysctl "
      "kernel.perf_user_access=1"};
}

double required_value(const Reading& reading, std::string_view event) {
  const Value& value = *reading.find(event);
  if (value.is_doubtful_zero) throw NotTried{value.reason, Check::LIMITED};
  if (value.running < value.enabled) {
    throw NotTried{"another program shares the counters, so no count is exact; stop that profiler"};
  }
  if (!value.value) throw std::runtime_error(value.reason);
  return *value.value;
}

/// What kKnownTurns add to `event`. Taking two sizes cancels all the work around the loop.
double count_of_turns(const CountTurns& count, std::string_view event) {
  count(kKnownTurns);  // The first call binds symbols and allocates stacks.
  const double once = required_value(count(kKnownTurns), event);
  return required_value(count(2 * kKnownTurns), event) - once;
}

Check check_instructions(const CountTurns& count, double tolerance = kExactTolerance) {
  return judge_count({instructions_of(kKnownTurns), "instructions", tolerance},
                     count_of_turns(count, "instructions"));
}

CountTurns in_one_span(Group& group, void (*work)(std::uint64_t) = known_loop) {
  return [&group, work](std::uint64_t turns) { return group.measure([&] { work(turns); }); };
}

Check check_span(Group group, void (*work)(std::uint64_t) = known_loop,
                 double tolerance = kExactTolerance) {
  return check_instructions(in_one_span(group, work), tolerance);
}

/// Each sleep takes the events off their counters, and the kernel rewrites their pages.
void loop_between_sleeps(std::uint64_t turns) {
  constexpr int kSleeps = 10;
  for (int sleep = 0; sleep < kSleeps; ++sleep) {
    known_loop(turns / kSleeps);
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

void loop_in_two_threads(std::uint64_t turns) {
  const std::jthread first(known_loop, turns / 2);
  const std::jthread second(known_loop, turns / 2);
}

/// Forks a child that ends with its parent. Returns 0 in the child.
pid_t fork_child() {
  const pid_t child = fork();
  if (child < 0) throw NotTried{"cannot fork: " + errno_text()};
  if (child == 0) prctl(PR_SET_PDEATHSIG, SIGKILL);
  return child;
}

void wait_for_success(pid_t child) {
  int status = 0;
  if (waitpid(child, &status, 0) == child && status == 0) return;
  throw std::runtime_error("the child " + describe_status(status));
}

void loop_in_a_child(std::uint64_t turns) {
  const pid_t child = fork_child();
  if (child == 0) {
    known_loop(turns);
    _exit(0);
  }
  wait_for_success(child);
}

Reading count_known_command(ProcessCounter& counter, std::uint64_t turns) {
  const std::string program = helper_program("counters-worker");
  const std::string argument = std::to_string(turns);
  auto [gate, opener] = socket_pair();  // The child waits until its events are open.
  const pid_t child = fork_child();
  if (child == 0) {
    opener = Descriptor();
    char none = 0;
    if (read(gate.get(), &none, 1) == 0) {
      execl(program.c_str(), program.c_str(), kKnownLoopOption.data(), argument.c_str(), nullptr);
    }
    _exit(127);
  }
  counter.attach(child);
  opener = Descriptor();
  wait_for_success(child);
  return counter.detach({});
}

Check check_command() {
  // The command's start is itself millions of instructions.
  constexpr std::uint64_t kTurns = 10 * kKnownTurns;
  open_or_skip(kKnownEvents);
  ProcessCounter counter(kKnownEvents);
  const double start = required_value(count_known_command(counter, 1), "instructions");
  const double whole = required_value(count_known_command(counter, kTurns + 1), "instructions");
  return judge_count({instructions_of(kTurns), "instructions", kChildTolerance}, whole - start);
}

Check check_cycles() {
  // No core takes more than a few turns in a cycle, and none needs ten cycles for one.
  constexpr double kLeastIpc = 0.2;
  constexpr double kMostIpc = 8;
  Group group = open_or_skip(kKnownEvents, Flags::kNoUserReads);
  const double cycles = required_value(in_one_span(group)(kKnownTurns), "cycles");
  const double ipc = instructions_of(kKnownTurns) / cycles;
  return outcome_of(ipc >= kLeastIpc && ipc <= kMostIpc,
                    fmt::format("IPC {:.2f}, expected {} to {}", ipc, kLeastIpc, kMostIpc));
}

Check check_branches() {
  Group group = open_or_skip("branches:u");
  return judge_count({kKnownTurns, "branches", kExactTolerance},
                     count_of_turns(in_one_span(group), "branches"));
}

Check check_short_spans() {
  constexpr int kSpans = 1000;
  Group group = open_with_register_reads();
  return check_instructions([&](std::uint64_t turns) {
    group.start();
    for (int span = 0; span < kSpans; ++span) {
      group.resume();
      known_loop(turns / kSpans);
      group.pause();
    }
    return group.reading();
  });
}

/// With register reads, wall time comes from the CPU's timer.
Check check_timer() {
  Group group = open_with_register_reads();
  std::chrono::duration<double, std::micro> inside{};
  const Reading reading = group.measure([&] {
    const auto begin = std::chrono::steady_clock::now();
    while (inside < std::chrono::milliseconds(20))
      inside = std::chrono::steady_clock::now() - begin;
  });
  return judge_count({inside.count(), "microseconds", 0.01},
                     required_value(reading, "wall-time") / 1000);
}

Check check_multiplexing() {
  constexpr std::size_t kCopies = 32;
  constexpr std::uint64_t kTurnsAtOnce = 4096 * kTurnsPerStride;
  // A core's speed varies from one turn on the PMU to the next.
  constexpr double kTolerance = 0.1;
  open_or_skip(kKnownEvents);
  Group group(
      fmt::format("{}", fmt::join(std::vector<std::string>(kCopies, "instructions:u"), ",")));
  double expected = 0;
  const Reading reading = group.measure([&] {
    // Long enough for each group to get several turns of up to 10 ms.
    const std::clock_t end = std::clock() + CLOCKS_PER_SEC * 3 / 4;
    for (; std::clock() < end; expected += instructions_of(kTurnsAtOnce))
      known_strides(kTurnsAtOnce);
  });
  if (reading[0].source == Source::kHardware)
    throw NotTried{"this PMU has a counter for each copy"};
  double farthest = expected;
  for (std::size_t copy = 0; copy < kCopies; ++copy) {
    const std::optional<double> scaled = reading[copy].value;
    if (!scaled) throw std::runtime_error(reading[copy].reason);
    if (std::abs(*scaled - expected) > std::abs(farthest - expected)) farthest = *scaled;
  }
  return judge_count({expected, "instructions", kTolerance}, farthest);
}

/// A sanitizer's check of each address would fault in pages of its own.
__attribute__((no_sanitize("address"))) void read_pages(const volatile char* data,
                                                        std::size_t pages, std::size_t page) {
  for (std::size_t index = 0; index < pages; ++index) static_cast<void>(data[index * page]);
}

Check check_page_faults() {
  constexpr std::size_t kPages = 1000;
  const std::size_t page = getpagesize();
  Group group = open_or_skip("page-faults");
  const Mapping memory = Mapping::untouched(kPages * page);
  const auto* const data = reinterpret_cast<const char*>(memory.data());
  const Reading reading = group.measure([&] { read_pages(data, kPages, page); });
  return judge_count({kPages, "faults", 0.01}, required_value(reading, "page-faults"));
}

Check check_generic_events() {
  open_or_skip(kKnownEvents);
  std::size_t counting = 0;
  std::vector<std::string> dead;
  for_each_event([&](std::string_view name, EventKind kind, std::string_view) {
    if (kind != EventKind::kHardware && kind != EventKind::kCache) return;
    const Reading reading = Group(name).measure([] { known_loop(1000); });
    if (reading[0].value) {
      ++counting;
    } else if (reading[0].is_doubtful_zero) {
      dead.emplace_back(name);
    }
  });
  Check check = outcome_of(true, fmt::format("{} are seen to count", counting));
  if (dead.empty()) return check;
  check.set_outcome(Check::LIMITED);
  check.mutable_finding()->append(
      fmt::format("; these open, but stay at 0: {}", fmt::join(dead, ", ")));
  return check;
}

void run_check(v1::Diagnosis& diagnosis, const std::string& name,
               const std::function<Check()>& check) {
  try {
    const Check made = check();
    add_check(diagnosis, name, made.outcome(), made.finding());
  } catch (const NotTried& skipped) {
    add_reason(diagnosis, name, skipped.outcome, skipped.reason);
  } catch (const std::runtime_error& error) {
    add_reason(diagnosis, name, Check::FAILED, error.what());
  }
}

}  // namespace

v1::Diagnosis::Check judge_count(const KnownAnswer& answer, double counted) {
  return outcome_of(std::abs(counted - answer.expected) <= answer.tolerance * answer.expected,
                    fmt::format("{:.0f} {}, expected {:.0f} within {:g}%", counted, answer.unit,
                                answer.expected, 100 * answer.tolerance));
}

v1::Diagnosis verify_counters() {
  v1::Diagnosis diagnosis;
  *diagnosis.mutable_host() = read_host("/", sched_getcpu());
  diagnosis.set_verified_by(COUNTERS_VERSION);
  const Group held("task-clock");  // Opening the first event of a system is slow each time.
  const auto with_children = [] { return open_or_skip(kKnownEvents, Flags::kChildren); };
  const std::pair<const char*, std::function<Check()>> checks[] = {
      {"page faults", check_page_faults},
      {"read()", [] { return check_span(open_or_skip(kKnownEvents, Flags::kNoUserReads)); }},
      {"cycles", check_cycles},
      {"branches", check_branches},
      {"register reads", [] { return check_span(open_with_register_reads()); }},
      {"register reads, short spans", check_short_spans},
      {"register reads, with sleeps",
       [] { return check_span(open_with_register_reads(), loop_between_sleeps); }},
      {"register reads, wall time", check_timer},
      {"multiplexing", check_multiplexing},
      {"child threads",
       [&] { return check_span(with_children(), loop_in_two_threads, kChildTolerance); }},
      {"child process",
       [&] { return check_span(with_children(), loop_in_a_child, kChildTolerance); }},
      {"command", check_command},
      {"generic events", check_generic_events}};
  for (const auto& [name, check] : checks) run_check(diagnosis, name, check);
  return diagnosis;
}

}  // namespace counters::engine
