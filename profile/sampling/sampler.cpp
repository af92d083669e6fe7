#include "profile/sampling/sampler.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "base/failure.hpp"
#include "engine/host/system_files.hpp"

namespace counters::profile {
namespace {

constexpr std::uint64_t kFormatLost = 1U << 4;  // PERF_FORMAT_LOST, from Linux 6.0.
// A sample takes kStackBytes of a ring, however little of the stack is used.
constexpr std::size_t kLargestRing = 4 << 20;
constexpr std::size_t kSmallestRing = 128 << 10;
constexpr std::size_t kSpareRing = 256 << 10;  // For a command that leaves its CPUs.
constexpr std::size_t kAllRings = 128 << 20;

bool can_open(bool with_kernel, std::uint64_t read_format) {
  perf_event_attr attributes = ring_attributes(PERF_COUNT_SW_DUMMY);
  attributes.exclude_kernel = attributes.exclude_hv = !with_kernel;
  attributes.read_format = read_format;
  return static_cast<bool>(open_event(attributes, 0, -1));
}

}  // namespace

void report_refused_sampling(int error) {
  const std::int64_t level =
      engine::read_number("/proc/sys/kernel/perf_event_paranoid").value_or(0);
  throw Failure(Failure::kWorkload,
                "cannot sample, as perf_event_open is refused: {}; {}, or count instructions with "
                "--simulate",
                errno_text(error),
                error == EACCES && level > 2 ? "allow it with sysctl kernel.perf_event_paranoid=2"
                                             : "see counterctl doctor");
}

Sampler::Sampler(const std::vector<int>& busy)
    : sees_kernel_(can_open(true, 0)), counts_losses_(can_open(false, kFormatLost)) {
  if (!can_open(false, 0)) report_refused_sampling(errno);
  for (std::size_t bytes = kLargestRing; bytes >= kSmallestRing; bytes /= 2) {
    if ((bytes * busy.size() <= kAllRings || bytes <= kSpareRing) && open_rings(busy, bytes))
      return;
  }
  throw Failure(Failure::kWorkload,
                "cannot sample, as too little memory may be locked: {}; end other profilers, or "
                "raise ulimit -l",
                errno_text());
}

// The kernel maps a buffer for an inherited event only if that is bound to a CPU. Waits have rings
// of their own, so that a flood of them costs no other record.
bool Sampler::open_rings(const std::vector<int>& busy, std::size_t bytes) {
  rings_.clear();
  ring_bytes_ = bytes;
  for (const int cpu : engine::read_cpus("/sys/devices/system/cpu/online")) {
    const bool is_busy = std::ranges::count(busy, cpu) > 0;
    for (const bool holds_waits : {false, true}) {
      if (holds_waits && !sees_kernel_) continue;
      auto ring = Ring::open(cpu, is_busy ? bytes : std::min(bytes, kSpareRing), holds_waits);
      if (!ring) return false;
      rings_.push_back(std::move(*ring));
    }
  }
  return true;
}

int Sampler::attach(pid_t thread, const Periods& periods, Start start) {
  for (const Ring& ring : rings_) {
    perf_event_attr attributes = ring_attributes(ring.holds_waits() ? PERF_COUNT_SW_CONTEXT_SWITCHES
                                                                    : PERF_COUNT_SW_CPU_CLOCK);
    attributes.sample_period = ring.holds_waits() ? periods.waits : periods.cpu_ns;
    attributes.exclude_kernel = attributes.exclude_hv = !sees_kernel_;
    attributes.inherit = true;
    attributes.enable_on_exec = start == Start::kAtExec;
    if (!ring.holds_waits()) {
      attributes.read_format = counts_losses_ ? kFormatLost : 0;
      attributes.mmap = attributes.mmap2 = attributes.task = true;
      attributes.comm = attributes.comm_exec = attributes.context_switch = true;
    }
    Descriptor event = open_event(attributes, thread, ring.cpu());
    if (!event || ioctl(event.get(), PERF_EVENT_IOC_SET_OUTPUT, ring.descriptor()) != 0)
      return errno;
    (ring.holds_waits() ? wait_events_ : clock_events_).push_back(std::move(event));
  }
  return 0;
}

void Sampler::set_enabled(bool is_enabled) {
  for (const std::vector<Descriptor>* events : {&wait_events_, &clock_events_}) {
    for (const Descriptor& event : *events)
      ioctl(event.get(), is_enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
  }
}

// A loss gets its record only once there is room and something else to write, so the events' own
// counts are better.
Losses Sampler::detach() {
  Losses losses;
  for (Ring& ring : rings_) {
    const Losses told = ring.take_losses();
    if (ring.holds_waits()) continue;
    losses.throttles += told.throttles;
    if (!counts_losses_) losses.records += told.records;
  }
  for (const Descriptor& event : clock_events_) {
    std::uint64_t count_and_lost[2] = {};
    if (read(event.get(), count_and_lost, sizeof count_and_lost) > 0)
      losses.records += count_and_lost[1];
  }
  clock_events_.clear();
  wait_events_.clear();
  return losses;
}

}  // namespace counters::profile
