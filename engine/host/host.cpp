#include "engine/host/host.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <set>

#include "base/text.hpp"

namespace counters::engine {
namespace {

void read_identity(v1::Host& host) {
  utsname names{};
  uname(&names);
  host.set_name(printable(names.nodename));
  host.set_architecture(printable(names.machine));
  host.set_kernel(printable(names.release));
  host.set_page_bytes(getpagesize());
}

void read_processor(const Path& root, v1::Host& host) {
  const std::string info = read_text(root / "proc/cpuinfo").value_or("");
  const auto implementer = find_field(info, "CPU implementer");
  const auto part = find_field(info, "CPU part");
  if (const auto name = find_field(info, "model name")) {
    // Add the family and model, as a hypervisor may give many generations of CPU the same name.
    const auto family = find_number(info, "cpu family");
    const auto model = find_number(info, "model\t");
    host.set_cpu_model(
        printable(*name) +
        (family && model ? fmt::format(" (family {}, model {})", *family, *model) : ""));
  } else if (implementer && part) {
    host.set_cpu_model(printable(fmt::format("Arm implementer {}, part {}", *implementer, *part)));
  }
  if (const auto flags = find_field(info, "flags")) {
    host.set_virtual_machine((*flags + " ").find(" hypervisor ") != std::string::npos);
  }
  const std::vector<int> online = read_cpus(root / "sys/devices/system/cpu/online");
  host.set_cpus(static_cast<std::uint32_t>(online.empty() ? sysconf(_SC_NPROCESSORS_ONLN)
                                                          : std::ssize(online)));
}

void read_counting(const Path& root, v1::Host& host) {
  std::error_code error;
  std::set<std::string> names;
  for (const auto& pmu :
       std::filesystem::directory_iterator(root / "sys/bus/event_source/devices", error)) {
    const std::string name = pmu.path().filename();
    if (name == "cpu" || exists(pmu.path() / "cpus", error)) names.insert(printable(name));
  }
  host.mutable_core_pmus()->Add(names.begin(), names.end());
  if (const auto level = read_number(root / "proc/sys/kernel/perf_event_paranoid")) {
    host.set_perf_event_paranoid(static_cast<int>(*level));
  }
}

/// Whether frequency boost is on. Each driver keeps the setting in a different file, and Intel's is
/// inverted.
std::optional<bool> read_boost(const Path& root, int cpu) {
  const Path cpus = root / "sys/devices/system/cpu";
  if (const auto off = read_number(cpus / "intel_pstate/no_turbo")) return *off == 0;
  const auto own = read_number(cpu_directory(root, cpu) / "cpufreq/boost");
  const auto global = read_number(cpus / "cpufreq/boost");
  if (!own && !global) return std::nullopt;
  return own.value_or(1) != 0 && global.value_or(1) != 0;
}

void read_settings(const Path& root, int cpu, v1::Host& host) {
  const Path policy = cpu_directory(root, cpu) / "cpufreq";
  if (auto text = read_text(policy / "scaling_driver")) host.set_frequency_driver(printable(*text));
  if (auto text = read_text(policy / "scaling_governor")) host.set_governor(printable(*text));
  if (auto boost = read_boost(root, cpu)) host.set_boost(*boost);
  if (auto smt = read_number(root / "sys/devices/system/cpu/smt/active")) host.set_smt(*smt != 0);
  const std::string modes =
      read_text(root / "sys/kernel/mm/transparent_hugepage/enabled").value_or("");
  if (const std::size_t open = modes.find('['); open != std::string::npos) {
    host.set_transparent_huge_pages(printable(modes.substr(open + 1, modes.find(']') - open - 1)));
  }
}

void read_caches(const Path& root, int cpu, v1::Host& host) {
  for (int index = 0;; ++index) {
    const Path cache = cpu_directory(root, cpu) / fmt::format("cache/index{}", index);
    const auto level = read_number(cache / "level");
    const auto kibibytes = read_number(cache / "size");
    if (!level) return;
    if (!kibibytes || read_text(cache / "type") == "Instruction") continue;
    v1::Host::Cache& added = *host.add_caches();
    added.set_level(static_cast<std::uint32_t>(*level));
    added.set_bytes(*kibibytes * 1024);
  }
}

}  // namespace

v1::Host read_host(const Path& root, int cpu) {
  v1::Host host;
  read_identity(host);
  read_processor(root, host);
  read_counting(root, host);
  read_settings(root, cpu, host);
  read_caches(root, cpu, host);
  if (auto total = find_number(read_text(root / "proc/meminfo").value_or(""), "MemTotal")) {
    host.set_memory_bytes(*total * 1024);
  }
  return host;
}

}  // namespace counters::engine
