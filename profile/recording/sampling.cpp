#include "profile/recording/sampling.hpp"

#include <poll.h>

#include <algorithm>
#include <thread>

#include "base/failure.hpp"
#include "engine/host/system_files.hpp"

namespace counters::profile {
namespace {

constexpr double kSamplesPerSecond = 4000;
constexpr double kTypicalHz = 3e9;
constexpr std::size_t kRingBytes = 128 << 10;      // A second of samples.
constexpr std::size_t kSpareRingBytes = 32 << 10;  // For a command that leaves its CPUs.

[[noreturn]] void report_refusal(int error) {
  const std::int64_t level =
      engine::read_number("/proc/sys/kernel/perf_event_paranoid").value_or(0);
  throw Failure(Failure::kWorkload,
                "cannot sample, as perf_event_open is refused: {}; {}, or count instructions with "
                "--simulate",
                errno_text(error),
                error == EACCES && level > 2 ? "allow it with sysctl kernel.perf_event_paranoid=2"
                                             : "see counterctl doctor");
}

/// Until `end` can be read.
void read_rings(std::vector<Ring>& rings, int end, std::vector<Record>& records) {
  std::vector<pollfd> watched{{end, POLLIN}};
  for (const Ring& ring : rings) watched.push_back({ring.descriptor(), POLLIN});
  while (watched.front().revents == 0) {
    poll(watched.data(), watched.size(), -1);
    for (Ring& ring : rings) ring.drain(records);
    for (pollfd& each : watched) {
      if ((each.revents & POLLHUP) != 0) each.fd = -1;
    }
  }
}

}  // namespace

Sampler::Sampler(engine::Place place)
    : place_(std::move(place)),
      online_cpus_(engine::read_cpus("/sys/devices/system/cpu/online")),
      event_(choose_event()) {}

SampledEvent Sampler::choose_event() const {
  int error = 0;
  for (const SampledEvent event :
       {SampledEvent{true, true}, {true, false}, {false, true}, {false, false}}) {
    const auto opens = [&](int cpu) {
      const auto ring = Ring::open({event, 1'000'000, 0, cpu, kRingBytes});
      error = errno;
      return ring.has_value();
    };
    if (std::ranges::all_of(place_.cpus, opens)) return event;
  }
  report_refusal(error);
}

// A fixed period could keep step with the program, and always meet the same part of it.
std::uint64_t Sampler::next_period() {
  const auto limit = engine::read_number("/proc/sys/kernel/perf_event_max_sample_rate");
  const double rate =
      std::clamp(static_cast<double>(limit.value_or(INT32_MAX)) / 3, 1.0, kSamplesPerSecond);
  const double seconds = std::uniform_real_distribution(0.75, 1.25)(random_) / rate;
  return static_cast<std::uint64_t>(seconds * (event_.is_cycles ? kTypicalHz : 1e9));
}

// The kernel maps a buffer for an inherited event only if that is bound to a CPU.
std::vector<Ring> Sampler::open_rings(pid_t process, std::uint64_t period) const {
  std::vector<Ring> rings;
  for (const int cpu : place_.cpus) {
    std::optional<Ring> ring = Ring::open({event_, period, process, cpu, kRingBytes});
    if (!ring) report_refusal(errno);
    rings.push_back(std::move(*ring));
  }
  for (const int cpu : online_cpus_) {
    if (std::ranges::count(place_.cpus, cpu) > 0) continue;
    if (auto ring = Ring::open({event_, period, process, cpu, kSpareRingBytes}))
      rings.push_back(std::move(*ring));
  }
  return rings;
}

Sampler::Sampled Sampler::sample(engine::Launcher& launcher, const engine::Launch& launch) {
  const std::uint64_t period = next_period();
  std::vector<Ring> rings;
  std::vector<Record> records;
  Sampled sampled;
  {
    std::pair<Descriptor, Descriptor> ends = socket_pair();
    std::jthread reader;
    const Descriptor running = std::move(ends.second);  // Closed first, which ends the reader.
    sampled.end = launcher.execute(launch, [&](pid_t process) {
      rings = open_rings(process, period);
      reader = std::jthread([&] {
        engine::move_thread(own_cpus_);
        engine::step_off(place_.all());
        read_rings(rings, ends.first.get(), records);
      });
    });
  }
  for (const Ring& ring : rings) {
    const Losses losses = ring.losses();
    sampled.losses.samples += losses.samples;
    sampled.losses.throttles += losses.throttles;
  }
  sampled.execution = {static_cast<double>(period), tally_of(std::move(records))};
  // An interrupt may come late, once the program has entered the kernel.
  if (!event_.has_kernel) sampled.execution.tally.erase("[kernel]");
  return sampled;
}

}  // namespace counters::profile
