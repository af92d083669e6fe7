#include "profile/sampling/collector.hpp"

#include <poll.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "engine/host/affinity.hpp"

namespace counters::profile {
namespace {

/// Beyond this the rings are left to fill, and the kernel counts what is lost.
constexpr std::size_t kMostQueuedBytes = 64 << 20;
/// A process's files are best found while it lives, so records do not wait long.
constexpr int kLongestPauseMs = 10;

std::size_t bytes_in(const std::vector<Record>& batch) {
  std::size_t bytes = batch.size() * sizeof(Record);
  for (const Record& record : batch) bytes += record.snapshot ? record.snapshot->stack.size() : 0;
  return bytes;
}

/// From Linux 6.12 on, a thread with a short time slice gets a busy core as soon as it wakes.
/// Earlier kernels ignore it. The layout is that of sched_setattr(2).
void ask_for_short_slices() {
  struct {
    std::uint32_t size = 48, policy = SCHED_OTHER;
    std::uint64_t flags = 0;
    std::int32_t nice = getpriority(PRIO_PROCESS, 0);
    std::uint32_t priority = 0;
    std::uint64_t runtime_ns = 100'000, deadline_ns = 0, period_ns = 0;
  } attributes;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace

Collector::Collector(std::span<Ring> rings, const std::vector<int>& cpus, Consume consume,
                     const std::function<void()>& prepare)
    : rings_(rings), consume_(std::move(consume)) {
  copier_ = std::thread([this, cpus] {
    engine::move_thread(cpus);
    ask_for_short_slices();
    copy_records();
  });
  consumer_ = std::thread([this, cpus, prepare] {
    engine::move_thread(cpus);
    try {
      if (prepare) prepare();
    } catch (...) {
      failure_ = std::current_exception();
    }
    consume_batches();
  });
}

Collector::~Collector() { stop(); }

void Collector::stop() {
  if (!ends_.second) return;
  ends_.second = Descriptor();
  copier_.join();
  consumer_.join();
}

void Collector::finish() {
  stop();
  if (failure_) std::rethrow_exception(failure_);
}

// Whatever a record depends on, such as the mapping of its code, was written before the record's
// time. So a record from before the rings are read has all of that with it, and a later one waits.
void Collector::copy_records() {
  std::vector<pollfd> watched{{ends_.first.get(), POLLIN}};
  for (const Ring& ring : rings_) watched.push_back({ring.descriptor(), POLLIN});
  std::vector<Record> pending;
  for (bool is_last = false; !is_last;) {
    poll(watched.data(), watched.size(), kLongestPauseMs);
    is_last = watched.front().revents != 0;
    const std::uint64_t before = is_last ? UINT64_MAX : monotonic_ns();
    for (Ring& ring : rings_) ring.drain(pending);
    std::ranges::stable_sort(pending, {}, &Record::time);
    const auto later = std::ranges::upper_bound(pending, before, {}, &Record::time);
    std::vector<Record> batch{std::move_iterator(pending.begin()), std::move_iterator(later)};
    if (!is_last) {
      batch.emplace_back().kind = Record::kTick;
      batch.back().time = before;
    }
    if (!batch.empty()) hand_over(std::move(batch));
    pending.erase(pending.begin(), later);
  }
  hand_over({});
}

void Collector::hand_over(std::vector<Record> batch) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return queued_bytes_ < kMostQueuedBytes; });
  queued_bytes_ += bytes_in(batch);
  batches_.push_back(std::move(batch));
  lock.unlock();
  changed_.notify_all();
}

void Collector::consume_batches() {
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return !batches_.empty(); });
    const std::vector<Record> batch = std::move(batches_.front());
    batches_.pop_front();
    queued_bytes_ -= bytes_in(batch);
    lock.unlock();
    changed_.notify_all();
    if (batch.empty()) return;
    try {
      if (!failure_) std::ranges::for_each(batch, std::ref(consume_));
    } catch (...) {
      failure_ = std::current_exception();
    }
  }
}

}  // namespace counters::profile
