// hwloc's kinds of CPU will not do: it makes one of each distinct top speed, and so splits a
// uniform processor whose best cores may boost a little higher.
#include <algorithm>
#include <cstdlib>
#include <map>
#include <tuple>

#include "daemon/topology.hpp"
#include "engine/system_files.hpp"

namespace counters::service {
namespace {

using engine::Path;

/// What cores of one design have in common.
struct Design {
  std::string pmu;
  std::uint64_t arm_part = 0;
  auto operator<=>(const Design&) const = default;
};

/// Where all cores are alike, x86 lists no CPUs for its PMU.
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

}  // namespace

void classify_cores(std::vector<Core>& cores, const std::filesystem::path& root) {
  std::map<int, std::string> pmus = read_core_pmus(root);
  // Intel's naming says most, and a clock speed least: a small core may have the higher one.
  using Strength = std::tuple<bool, std::int64_t, std::int64_t>;
  std::map<Design, Strength> strengths;
  std::vector<Design> designs;
  for (Core& core : cores) {
    const Path cpu = engine::cpu_directory(root, core.cpus.front());
    const Design& design =
        designs.emplace_back(Design{pmus[core.cpus.front()], read_arm_part(cpu)});
    core.top_khz = engine::read_number(cpu / "cpufreq/cpuinfo_max_freq").value_or(0);
    const Strength own(design.pmu == "cpu_core",
                       engine::read_number(cpu / "cpu_capacity").value_or(0), core.top_khz);
    strengths[design] = std::max(strengths[design], own);
  }
  for (std::size_t index = 0; index < cores.size(); ++index) {
    const Design& design = designs[index];
    cores[index].kind = static_cast<int>(std::ranges::count_if(strengths, [&](const auto& other) {
      return std::tie(other.second, other.first) < std::tie(strengths.at(design), design);
    }));
  }
}

}  // namespace counters::service
