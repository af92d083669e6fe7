#include "profile/tracking/tracker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "base/text.hpp"
#include "engine/process/process_tree.hpp"
#include "profile/stacks/process_files.hpp"

namespace counters::profile {
namespace {

constexpr std::size_t kMostThreads = 1000;  ///< Those that end later share one tally.
constexpr double kShortWaitNs = 1e6;
constexpr std::uint64_t kLookPeriodNs = 8'000'000;
constexpr std::size_t kMostLooks = 16;
constexpr double kLeastLateShare = 0.01;

void add_length(Occupancy::Length& sum, const Occupancy::Length& more) {
  sum.elapsed += more.elapsed;
  sum.idle += more.idle;
}

void merge_tally(const ThreadTally& from, ThreadTally& into) {
  into.running += from.running;
  into.waiting_for_core += from.waiting_for_core;
  into.sleeping += from.sleeping;
  for (const auto& [stack, count] : from.samples) into.samples[stack] += count;
  for (const auto& [stack, length] : from.waits) add_length(into.waits[stack], length);
}

std::optional<std::int64_t> queued_ns_of(pid_t thread) {
  std::int64_t running = 0, queued = 0;
  std::ifstream file(fmt::format("/proc/{0}/task/{0}/schedstat", thread));
  return file >> running >> queued ? std::optional(queued) : std::nullopt;
}

engine::ThreadStatus status_of(pid_t thread) {
  return engine::read_thread_status(fmt::format("/proc/{0}/task/{0}", thread))
      .value_or(engine::ThreadStatus{"(unknown)"});
}

}  // namespace

Tracker::Tracker(CodeReader& reader, std::chrono::system_clock::time_point started)
    : processes_(reader, started),
      kernel_{&reader.modules.named(kKernel)},
      sleeping_{&reader.modules.named(kSleeping)},
      waiting_for_core_{&reader.modules.named(kWaitingForCore)} {}

void Tracker::adopt(const std::vector<engine::Task>& tasks, std::uint64_t time) {
  occupancy_.advance_to(time);
  for (const engine::Task& task : tasks) {
    const engine::ThreadStatus status = status_of(task.thread);
    processes_.adopt(task);
    Thread& thread = begin_thread(task, status.name,
                                  status.state == 'R' ? Activity::kRunning : Activity::kAsleep);
    thread.queued_before = thread.queued = queued_ns_of(task.thread).value_or(0);
    look_at_stack(thread);  // A thread that sleeps all the time gives no record.
  }
}

void Tracker::look_at_stack(Thread& thread) {
  std::optional<Snapshot> snapshot = snapshot_of_sleeper(thread.tally.thread);
  thread.looked_at = monotonic_ns();
  if (!snapshot) return;
  Record sample;
  sample.kind = Record::kWaitSample;
  sample.process = thread.tally.process;
  sample.thread = thread.tally.thread;
  sample.snapshot = std::make_unique<Snapshot>(std::move(*snapshot));
  thread.seen_wait = processes_.stack_of(sample, execution_.stacks);
}

// Records tell neither where a long wait is, unless it was sampled, nor when a thread was woken.
// Reading /proc takes time, so each look covers only some threads, the longest unread first.
void Tracker::look_at_threads(std::uint64_t time) {
  if (time < looked_at_ + kLookPeriodNs) return;
  looked_at_ = time;
  std::vector<Thread*> woken;
  std::size_t looks = 0;
  for (auto& [id, thread] : threads_) {
    const Occupancy::Stay& stay = thread.stay;
    if (thread.tally.sleeping > 0 && stay.since > thread.queued_read_at) woken.push_back(&thread);
    if (stay.activity == Activity::kAsleep && !thread.sampled_wait &&
        thread.looked_at < stay.since && time > stay.since + kLookPeriodNs &&
        looks++ < kMostLooks) {
      look_at_stack(thread);
    }
  }
  std::ranges::sort(woken, {}, &Thread::queued_read_at);
  woken.resize(std::min(woken.size(), kMostLooks));
  for (Thread* thread : woken) {
    thread->queued = queued_ns_of(thread->tally.thread).value_or(thread->queued);
    thread->queued_read_at = time;
  }
}

// Some of what seemed to be sleep came after a wake-up. Only the part of it in which no other
// thread can have run is taken from the idle time.
void Tracker::count_late_wake_ups(Thread& thread) {
  ThreadTally& tally = thread.tally;
  const double late = std::min(
      double(thread.queued - thread.queued_before) - tally.waiting_for_core, tally.sleeping);
  if (late < kLeastLateShare * tally.sleeping || late <= 0) return;
  StackTable& stacks = execution_.stacks;
  std::vector<StackId> sleeps;
  double idle = 0;
  for (const auto& [stack, length] : tally.waits) {
    if (stacks.locations()[stacks.innermost(stack)] != sleeping_) continue;
    sleeps.push_back(stack);
    idle += length.idle;
  }
  const double idle_share = idle > 0 ? std::max(late - (tally.sleeping - idle), 0.0) / idle : 0;
  for (const StackId stack : sleeps) {
    const Occupancy::Length moved{tally.waits[stack].elapsed * late / tally.sleeping,
                                  tally.waits[stack].idle * idle_share};
    add_length(tally.waits[stack], {-moved.elapsed, -moved.idle});
    add_length(tally.waits[stacks.push(stacks.caller(stack), waiting_for_core_)], moved);
  }
  tally.sleeping -= late;
  tally.waiting_for_core += late;
}

Tracker::Thread& Tracker::begin_thread(engine::Task task, const std::string& name,
                                       Activity activity) {
  end_thread(task.thread);
  Family& family = families_[task.process];
  if (family.threads++ == 0 || task.thread == task.process) family.name = name;
  return threads_[task.thread] = {
             {.name = name, .process = task.process, .thread = task.thread, .start = ++begun_},
             occupancy_.begin(activity)};
}

// A thread is unknown if it started while we attached, or if the record of its fork was lost.
Tracker::Thread& Tracker::thread_of(const Record& record) {
  if (const auto known = threads_.find(record.thread); known != threads_.end())
    return known->second;
  if (record.kind != Record::kExec) processes_.adopt({record.process, record.thread});
  return begin_thread({record.process, record.thread}, status_of(record.thread).name,
                      Activity::kRunning);
}

void Tracker::end_stay(Thread& thread) {
  const Occupancy::Length length = occupancy_.end(thread.stay);
  const std::optional<StackId> seen = std::exchange(thread.seen_wait, std::nullopt);
  if (seen && static_cast<double>(thread.looked_at - thread.stay.since) < length.elapsed)
    thread.sampled_wait = seen;
  if (thread.stay.activity == Activity::kRunning) {
    thread.tally.running += length.elapsed;
    return;
  }
  const bool has_slept = thread.stay.activity == Activity::kAsleep;
  (has_slept ? thread.tally.sleeping : thread.tally.waiting_for_core) += length.elapsed;
  // Where waits are too many to sample each, a short one that was sampled stands for those after
  // it.
  const bool is_short = has_slept && length.elapsed < kShortWaitNs;
  const StackId stack = std::exchange(thread.sampled_wait, std::nullopt)
                            .value_or(is_short ? thread.latest_short_wait : kEmptyStack);
  if (is_short) thread.latest_short_wait = stack;
  add_length(
      thread.tally.waits[execution_.stacks.push(stack, has_slept ? sleeping_ : waiting_for_core_)],
      length);
}

void Tracker::change(Thread& thread, Activity activity) {
  end_stay(thread);
  thread.stay = occupancy_.begin(activity);
  if (activity == Activity::kRunning) thread.sampled_wait.reset();
}

void Tracker::end_thread(pid_t id) {
  auto ended = threads_.extract(id);
  if (!ended) return;
  end_stay(ended.mapped());
  count_late_wake_ups(ended.mapped());
  ThreadTally& tally = ended.mapped().tally;
  Family& family = families_[tally.process];
  tally.process_name = printable(family.name);
  tally.name = printable(tally.name);
  if (--family.threads == 0) {
    families_.erase(tally.process);
    processes_.end(tally.process);
  }
  std::vector<ThreadTally>& all = execution_.threads;
  if (all.size() == kMostThreads)
    all.push_back({.process_name = "(others)", .name = "(others)", .start = UINT64_MAX});
  // The first threads are often the last to end, and matter most.
  if (all.size() > kMostThreads && tally.start > kMostThreads)
    return merge_tally(tally, all[kMostThreads]);
  all.push_back(std::move(tally));
}

// The thread that calls exec takes over the id of its process, and all others end.
void Tracker::exec(const Record& record) {
  if (families_[record.process].threads > int(threads_.contains(record.thread))) {
    std::vector<pid_t> others;
    for (const auto& [id, thread] : threads_) {
      if (thread.tally.process == record.process && id != record.thread) others.push_back(id);
    }
    for (const pid_t id : others) end_thread(id);
  }
  thread_of(record).tally.name = record.name;
  families_[record.process].name = record.name;
  processes_.exec(record.process);
}

void Tracker::fork(const Record& record) {
  const auto parent = threads_.find(record.parent_thread);
  const std::string name = parent != threads_.end() ? parent->second.tally.name : "(unknown)";
  begin_thread({record.process, record.thread}, name, Activity::kReady);
  if (record.process != record.parent_process)
    processes_.fork(record.parent_process, record.process);
}

void Tracker::add(const Record& record) {
  if (record.kind == Record::kTick) return look_at_threads(record.time);
  if (record.thread <= 0) return;  // It has been reaped already.
  occupancy_.advance_to(record.time);
  StackTable& stacks = execution_.stacks;
  switch (record.kind) {
    case Record::kSample:
      ++thread_of(record).tally.samples[processes_.stack_of(record, stacks)];
      return;
    case Record::kKernelSample:
      ++thread_of(record).tally.samples[stacks.push(processes_.stack_of(record, stacks), kernel_)];
      return;
    case Record::kWaitSample:
      thread_of(record).sampled_wait = processes_.stack_of(record, stacks);
      return;
    case Record::kMapping:
      thread_of(record);
      return processes_.map(record.process, record.mapping, record.time);
    case Record::kFork:
      return fork(record);
    case Record::kExec:
      return exec(record);
    case Record::kRename:
      thread_of(record).tally.name = record.name;
      return;
    case Record::kExit:
      return end_thread(record.thread);
    case Record::kTick:
      return;
    case Record::kSwitchIn:
      return change(thread_of(record), Activity::kRunning);
    case Record::kSleep:
    case Record::kPreemption:
      ++execution_.switches;
      return change(thread_of(record),
                    record.kind == Record::kSleep ? Activity::kAsleep : Activity::kReady);
  }
}

Execution Tracker::finish(std::uint64_t time) && {
  occupancy_.advance_to(time);
  for (auto& [id, thread] : threads_) thread.queued = queued_ns_of(id).value_or(thread.queued);
  while (!threads_.empty()) end_thread(threads_.begin()->first);
  processes_.finish(execution_);
  std::ranges::sort(execution_.threads, {}, &ThreadTally::start);
  execution_.overlap = occupancy_.overlap();
  return std::move(execution_);
}

}  // namespace counters::profile
