// Sorts cores into kinds, such as big and small. hwloc's CPU kinds are not used: it makes a kind
// for each distinct top speed, and so splits a uniform processor whose best cores boost a little
// higher.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <tuple>

#include "daemon/scheduling/topology.hpp"
#include "engine/host/system_files.hpp"

namespace counters::service {
namespace {

using engine::Path;

/// What cores of one design have in common.
struct Design {
  std::string pmu;
  std::uint64_t arm_part = 0;
  int speed_class = 0;

  bool operator==(const Design&) const = default;
  bool operator<(const Design& other) const {
    return std::tie(pmu, arm_part, speed_class) <
           std::tie(other.pmu, other.arm_part, other.speed_class);
  }
};

/// The name of each CPU's PMU. Empty on an x86 whose cores are all alike, as its PMU lists no CPUs.
std::map<int, std::string> read_core_pmus(const Path& root) {
  std::map<int, std::string> pmus;
  std::error_code absent;
  for (const auto& pmu :
       std::filesystem::directory_iterator(root / "sys/bus/event_source/devices", absent)) {
    for (const int cpu : engine::read_cpus(pmu.path() / "cpus")) pmus[cpu] = pmu.path().filename();
  }
  return pmus;
}

/// The implementer and the part number in MIDR, without the revision; 0 on other architectures.
std::uint64_t read_arm_part(const Path& cpu) {
  constexpr std::uint64_t kImplementerAndPart = 0xff00fff0;
  const std::string midr = engine::read_text(cpu / "regs/identification/midr_el1").value_or("");
  return std::strtoull(midr.c_str(), nullptr, 16) & kImplementerAndPart;
}

std::int64_t read_top_khz(const Path& root, const Core& core) {
  const Path cpu = engine::cpu_directory(root, core.cpus.front());
  return engine::read_number(cpu / "cpufreq/cpuinfo_max_freq").value_or(0);
}

/// Counts the wide gaps in `speeds` below `own`. Favoured cores are only a few percent faster, so
/// they share a class with the rest. A wide gap separates cores that share a PMU with far faster
/// ones: AMD's dense cores, and Intel's small cores under a kernel too old to know them.
int speed_class_of(std::int64_t own, const std::set<std::int64_t>& speeds) {
  constexpr double kWideGap = 1.15;
  int gaps = 0;
  std::int64_t lower = 0;
  for (const std::int64_t speed : speeds) {
    if (speed > own) break;
    if (lower > 0 && static_cast<double>(speed) > kWideGap * static_cast<double>(lower)) ++gaps;
    lower = speed;
  }
  return gaps;
}

std::vector<Design> read_designs(const std::vector<Core>& cores,
                                 const std::vector<std::int64_t>& top_khz, const Path& root) {
  std::map<int, std::string> pmus = read_core_pmus(root);
  std::vector<Design> designs;
  std::map<Design, std::set<std::int64_t>> speeds;
  for (std::size_t index = 0; index < cores.size(); ++index) {
    const int cpu = cores[index].cpus.front();
    designs.push_back({pmus[cpu], read_arm_part(engine::cpu_directory(root, cpu))});
    speeds[designs.back()].insert(top_khz[index]);
  }
  for (std::size_t index = 0; index < cores.size(); ++index) {
    Design& design = designs[index];
    design.speed_class = speed_class_of(top_khz[index], speeds.at(design));
  }
  return designs;
}

}  // namespace

void classify_cores(std::vector<Core>& cores, const std::filesystem::path& root) {
  std::vector<std::int64_t> top_khz;
  top_khz.reserve(cores.size());
  for (const Core& core : cores) top_khz.push_back(read_top_khz(root, core));
  const std::vector<Design> designs = read_designs(cores, top_khz, root);
  // Rank by Intel's PMU name, then by capacity. Clock speed comes last, because a small core may
  // have the higher clock.
  using Strength = std::tuple<bool, std::int64_t, std::int64_t>;
  std::map<Design, Strength> strengths;
  for (std::size_t index = 0; index < cores.size(); ++index) {
    const Path cpu = engine::cpu_directory(root, cores[index].cpus.front());
    const Strength own(designs[index].pmu == "cpu_core",
                       engine::read_number(cpu / "cpu_capacity").value_or(0), top_khz[index]);
    strengths[designs[index]] = std::max(strengths[designs[index]], own);
  }
  for (std::size_t index = 0; index < cores.size(); ++index) {
    const Design& design = designs[index];
    cores[index].kind = static_cast<int>(std::ranges::count_if(strengths, [&](const auto& other) {
      return std::tie(other.second, other.first) < std::tie(strengths.at(design), design);
    }));
  }
}

}  // namespace counters::service
