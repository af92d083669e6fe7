#include "fake_machine.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

namespace counters::test {
namespace {

const std::string kDevices = "sys/bus/event_source/devices/";

void write_core_pmu(const FakeMachine& machine, const FakePmu& pmu, const TemporaryFolder& root) {
  const std::string folder = kDevices + pmu.name + "/";
  root.write(folder + "type", std::to_string(pmu.type));
  if (!pmu.cpus.empty()) {
    root.write(folder + "cpus",
               std::to_string(pmu.cpus.front()) + "-" + std::to_string(pmu.cpus.back()));
  }
  if (machine.is_arm) {
    root.write(folder + "format/event", "config:0-15");
    root.write(folder + "format/rdpmc", "config1:1");
    root.write(folder + "events/cpu_cycles", "event=0x0011");
    root.write(folder + "events/inst_retired", "event=0x0008");
    return;
  }
  root.write(folder + "format/event", "config:0-7,32-35");
  root.write(folder + "format/umask", "config:8-15");
  root.write(folder + "format/edge", "config:18");
  root.write(folder + "format/ldlat", "config1:0-15");
  root.write(folder + "events/cpu-cycles", "event=0x3c");
  root.write(folder + "events/instructions", "event=0xc0");
  root.write(folder + "events/mem-loads", "event=0xcd,umask=0x1,ldlat=3");
  if (!pmu.has_topdown) return root.write(folder + "events/topdown-retiring", "event=0xc2");
  root.write(folder + "events/slots", "event=0x00,umask=0x4");
  root.write(folder + "events/topdown-retiring", "event=0x00,umask=0x80");
  root.write(folder + "events/topdown-bad-spec", "event=0x00,umask=0x81");
}

}  // namespace

FakeMachine intel_hybrid() {
  return {.pmus = {{"cpu_core", 4, {0, 1}, 4, 3, 6}, {"cpu_atom", 10, {2, 3}, 4, 2, 2, false}}};
}

FakeMachine arm_big_little() {
  return {
      .pmus = {{"armv8_cortex_a72", 8, {0, 1}, 4, 3, 6}, {"armv8_cortex_a53", 9, {2, 3}, 4, 2, 2}},
      .is_arm = true};
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "counters-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), pattern);
  }
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

void TemporaryFolder::write(const std::string& file, const std::string& line) const {
  std::filesystem::create_directories((path_ / file).parent_path());
  std::ofstream(path_ / file) << line << '\n';
}

void write_trees(const FakeMachine& machine, const TemporaryFolder& root) {
  root.write("proc/sys/kernel/perf_event_paranoid", std::to_string(machine.paranoid));
  root.write("proc/self/status", "Name:\ttest\nThreads:\t" + std::to_string(machine.threads) +
                                     "\nSeccomp:\t" + (machine.has_seccomp ? "2" : "0"));
  if (machine.is_arm) {
    root.write("proc/sys/kernel/perf_user_access", machine.allows_user_reads ? "1" : "0");
  }
  if (!machine.has_sysfs) return;
  root.write(kDevices + "software/type", "1");
  root.write(kDevices + "uncore/type", std::to_string(kUncoreType));
  root.write(kDevices + "uncore/cpumask", "0");
  root.write(kDevices + "msr/type", std::to_string(kMsrType));
  root.write(kDevices + "msr/format/event", "config:0-63");
  root.write(kDevices + "msr/events/tsc", "event=0x00");
  for (const FakePmu& pmu : machine.pmus) write_core_pmu(machine, pmu, root);
}

}  // namespace counters::test
