#include "engine/workloads/sum/team.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>

#include "base/failure.hpp"
#include "counters/machine.hpp"
#include "engine/host/affinity.hpp"
#include "proto/runs.hpp"

namespace counters::engine {

using SpanClock = std::chrono::steady_clock;

/// A thread's state at one end of a span.
struct ThreadMark {
  std::optional<double> hz;
  rusage usage{};
  Nanoseconds cpu_time{};
  int cpu = 0;
  SpanClock::time_point time;
};

namespace {

/// Unlike task-clock, this clock leaves out hypervisor steal time, if the kernel accounts for it.
Nanoseconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
}

double in_ns(Nanoseconds time) { return static_cast<double>(time.count()); }

double user_ns(const rusage& usage) {
  return in_ns(std::chrono::seconds(usage.ru_utime.tv_sec) +
               std::chrono::microseconds(usage.ru_utime.tv_usec));
}

void add_thread_evidence(const ThreadMark& begin, const ThreadMark& end, int cpu,
                         v1::Evidence& evidence) {
  const double on_cpu = in_ns(end.cpu_time - begin.cpu_time) / in_ns(end.time - begin.time);
  evidence.set_off_cpu_share(std::max(evidence.off_cpu_share(), 1 - on_cpu));
  evidence.set_preemptions(evidence.preemptions() +
                           static_cast<std::uint32_t>(end.usage.ru_nivcsw - begin.usage.ru_nivcsw));
  evidence.set_migrations(evidence.migrations() + (begin.cpu != cpu || end.cpu != cpu ? 1 : 0));
}

}  // namespace

struct alignas(128) Team::Member {
  int cpu = 0;
  std::optional<Group> group;
  ThreadMark begin, end;
  std::optional<Reading> reading;
  std::exception_ptr failure;
};

Team::Team(const std::vector<int>& cpus, const std::string& events) : members_(cpus.size()) {
  // The threads wait until all of them have been created. If creating one throws, the earlier ones
  // must exit instead of waiting in meet() for a full team.
  const auto started = std::make_shared<std::atomic<int>>(0);
  try {
    for (std::size_t index = 1; index < cpus.size(); ++index) {
      threads_.emplace_back([this, index, started] {
        started->wait(0);
        if (*started > 0) serve(index);
      });
    }
    *started = 1;
    started->notify_all();
    run([&](std::size_t index) {
      members_[index].cpu = cpus[index];
      if (!move_thread({cpus[index]})) {
        throw Failure(Failure::kWorkload,
                      "cannot pin a thread to CPU {}; it is offline or outside the cpuset, or "
                      "sched_setaffinity is refused",
                      cpus[index]);
      }
      members_[index].group.emplace(events);
    });
    try_counting();
  } catch (...) {
    if (*started > 0) meet();
    if (*started == 0) *started = -1;
    started->notify_all();
    for (std::thread& thread : threads_) thread.join();
    throw;
  }
}

Team::~Team() {
  meet();  // No task is set, so this makes the other threads exit.
  for (std::thread& thread : threads_) thread.join();
}

std::size_t Team::size() const { return members_.size(); }

void Team::meet() {
  constexpr int kSpinsPerYield = 4096;
  const std::size_t generation = generation_;
  if (++arrived_ == members_.size()) {
    arrived_ = 0;
    ++generation_;
  }
  for (int spins = 1; generation_ == generation; ++spins) {
    if (spins < kSpinsPerYield) continue;
    sched_yield();  // Before they are pinned, members may share a CPU.
    spins = 0;
  }
}

void Team::attempt(std::size_t member) {
  try {
    (*task_)(member);
  } catch (...) {
    members_[member].failure = std::current_exception();
  }
  meet();
}

void Team::serve(std::size_t member) {
  for (meet(); task_ != nullptr; meet()) attempt(member);
}

void Team::run(const Task& task) {
  task_ = &task;
  meet();
  attempt(0);
  task_ = nullptr;
  for (Member& member : members_) {
    if (member.failure) std::rethrow_exception(std::exchange(member.failure, nullptr));
  }
}

void Team::try_counting() {
  Group& group = *members_.front().group;
  span_cost_ = Nanoseconds::max();
  for (int trial = 0; trial < 15; ++trial) {
    const auto begin = SpanClock::now();
    group.start();
    group.stop();
    span_cost_ = std::min<Nanoseconds>(span_cost_, SpanClock::now() - begin);
  }
  // The trial is long enough for every multiplexed group to get a turn on the PMU.
  const Reading trial = group.measure([] {
    const Nanoseconds end = thread_cpu_time() + std::chrono::milliseconds(30);
    while (thread_cpu_time() < end) probe_clock_speed();
  });
  roles_ = event_roles(trial);
  v1::Evidence evidence;
  add_coverage(trial, evidence);
  multiplexes_ = evidence.has_coverage() && evidence.coverage() < 1;
}

void Team::measure_member(std::size_t index, const Task& lead_in, const Task& work) {
  Member& self = members_[index];
  self.begin.hz = probe_clock_speed();
  lead_in(index);
  meet();
  getrusage(RUSAGE_THREAD, &self.begin.usage);
  self.begin.cpu = sched_getcpu();
  self.begin.cpu_time = thread_cpu_time();
  self.begin.time = SpanClock::now();
  self.group->start();
  work(index);
  self.group->stop();
  self.end.time = SpanClock::now();
  self.end.cpu_time = thread_cpu_time();
  self.end.cpu = sched_getcpu();
  getrusage(RUSAGE_THREAD, &self.end.usage);
  self.end.hz = probe_clock_speed();
  self.reading = self.group->reading();
}

Team::Span Team::measure(const Task& lead_in, const Task& work) {
  run([&](std::size_t index) { measure_member(index, lead_in, work); });
  Span span;
  SpanTotals& totals = span.totals;
  const auto first_begin =
      std::ranges::min_element(members_, {}, [](auto& m) { return m.begin.time; })->begin.time;
  std::optional<Reading> sum;
  double before_hz = 0;
  double after_hz = 0;
  bool is_probed = true;
  for (const Member& member : members_) {
    const Reading& reading = *member.reading;
    sum = sum ? *sum + reading : reading;
    totals.wall_ns = std::max(
        totals.wall_ns, in_ns(member.begin.time - first_begin) + reading.value(kWallTime).value());
    totals.cpu_ns +=
        reading.value(kTaskClock).value_or(in_ns(member.end.cpu_time - member.begin.cpu_time));
    totals.user_ns += user_ns(member.end.usage) - user_ns(member.begin.usage);
    totals.faults += static_cast<double>(member.end.usage.ru_minflt - member.begin.usage.ru_minflt);
    is_probed = is_probed && member.begin.hz && member.end.hz;
    before_hz += member.begin.hz.value_or(0) / static_cast<double>(size());
    after_hz += member.end.hz.value_or(0) / static_cast<double>(size());
    add_thread_evidence(member.begin, member.end, member.cpu, span.evidence);
    add_coverage(reading, span.evidence);
  }
  totals.events = event_figures(*sum);
  if (is_probed) {
    totals.probed_hz = (before_hz + after_hz) / 2;
    span.evidence.set_clock_before_hz(before_hz);
    span.evidence.set_clock_after_hz(after_hz);
  }
  return span;
}

}  // namespace counters::engine
