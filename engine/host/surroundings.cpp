#include "engine/host/surroundings.hpp"

#include <algorithm>

namespace counters::engine {
namespace {

constexpr std::chrono::milliseconds kTickWindow{100};

std::optional<std::int64_t> read_throttled_ns(const Path& cpu_stat) {
  const std::string stat = read_text(cpu_stat).value_or("");
  if (const auto microseconds = find_number(stat, "throttled_usec")) return *microseconds * 1000;
  return find_number(stat, "throttled_time");
}

/// The sum of the numbers in `files`. Empty if there are no files or one cannot be read.
template <typename Read>
std::optional<std::int64_t> sum_files(const std::vector<Path>& files, Read read) {
  std::optional<std::int64_t> total;
  for (const Path& file : files) {
    const std::optional<std::int64_t> number = read(file);
    if (!number) return std::nullopt;
    total = total.value_or(0) + *number;
  }
  return total;
}

/// The largest share among `cpus`. Empty if the share of any of them is unknown.
std::optional<double> largest_share(const CpuTicks& begin, const CpuTicks& end,
                                    const std::vector<int>& cpus, double CpuShares::*part) {
  double largest = 0;
  for (const int cpu : cpus) {
    const std::optional<CpuShares> shares = end.since(begin, cpu);
    if (!shares) return std::nullopt;
    largest = std::max(largest, *shares.*part);
  }
  return largest;
}

}  // namespace

Surroundings::Surroundings(Path root, std::vector<int> cpus, std::vector<int> siblings)
    : root_(std::move(root)),
      cpus_(std::move(cpus)),
      siblings_(std::move(siblings)),
      window_begin_(root_),
      earlier_window_begin_(window_begin_) {
  for (const int cpu : cpus_) {
    for (const char* name : {"core_throttle_count", "package_throttle_count"}) {
      const Path file = cpu_directory(root_, cpu) / "thermal_throttle" / name;
      if (read_number(file)) thermal_files_.push_back(file);
    }
  }
  for (const Path& cgroup : cgroup_directories(root_, "cpu")) {
    if (read_throttled_ns(cgroup / "cpu.stat")) cgroup_files_.push_back(cgroup / "cpu.stat");
  }
}

std::optional<std::int64_t> Surroundings::thermal_throttles() const {
  return sum_files(thermal_files_, read_number);
}

std::optional<std::int64_t> Surroundings::throttled_ns() const {
  return sum_files(cgroup_files_, read_throttled_ns);
}

void Surroundings::begin_sample() {
  thermal_before_ = thermal_throttles();
  throttled_before_ = throttled_ns();
}

void Surroundings::end_sample(v1::Evidence& evidence) {
  if (const auto after = thermal_throttles();
      after && thermal_before_ && after >= thermal_before_) {
    evidence.set_thermal_throttles(static_cast<std::uint32_t>(*after - *thermal_before_));
  }
  if (const auto after = throttled_ns(); after && throttled_before_ && after >= throttled_before_) {
    evidence.set_cgroup_throttled_ns(static_cast<double>(*after - *throttled_before_));
  }
  in_window_.push_back(&evidence);
  if (std::chrono::steady_clock::now() - window_begin_.taken() >= kTickWindow) flush();
}

void Surroundings::flush() {
  CpuTicks now(root_);
  if (now.taken() - window_begin_.taken() >= kTickWindow) {
    describe_window(window_begin_, now);
    earlier_window_begin_ = std::exchange(window_begin_, std::move(now));
  } else if (now.taken() - earlier_window_begin_.taken() >= kTickWindow) {
    describe_window(earlier_window_begin_, now);
  }
  in_window_.clear();
}

void Surroundings::describe_window(const CpuTicks& begin, const CpuTicks& end) {
  const std::optional<double> steal = largest_share(begin, end, cpus_, &CpuShares::steal);
  const std::optional<double> load = largest_share(begin, end, siblings_, &CpuShares::busy);
  for (v1::Evidence* evidence : in_window_) {
    if (steal) evidence->set_steal_share(*steal);
    if (load) evidence->set_sibling_load(*load);
  }
}

}  // namespace counters::engine
