// What the engine reads from fixture /proc and /sys trees.
#include <thread>

#include "engine/doctor/doctor.hpp"
#include "engine/host/host.hpp"
#include "engine/host/memory.hpp"
#include "engine/host/surroundings.hpp"
#include "tests/support/scratch.hpp"

namespace counters::engine {
namespace {

using Check = v1::Diagnosis::Check;
using testing::HasSubstr;

class FixtureMachine : public testing::Test {
 protected:
  void cpu_file(const std::string& name, const std::string& text) const {
    root_.write("sys/devices/system/cpu/" + name, text);
  }

  void set_policy(const std::string& driver, const std::string& governor) const {
    cpu_file("cpu1/cpufreq/scaling_driver", driver);
    cpu_file("cpu1/cpufreq/scaling_governor", governor);
  }

  v1::Host host() const { return read_host(root_.path(), 1); }

  Check check(const std::string& name) const {
    v1::Diagnosis diagnosis;
    *diagnosis.mutable_host() = host();
    check_settings(root_.path(), 1, diagnosis);
    const auto found = std::ranges::find(diagnosis.checks(), name, &Check::name);
    return found == diagnosis.checks().end() ? Check() : *found;
  }

  /// The evidence of a sample on CPU 1, whose sibling is 3, during which `change` happens.
  v1::Evidence evidence_of(const std::function<void()>& change) const {
    Surroundings surroundings(root_.path(), {1}, {3});
    v1::Evidence evidence;
    surroundings.begin_sample();
    change();
    std::this_thread::sleep_for(std::chrono::milliseconds(101));
    surroundings.end_sample(evidence);
    return evidence;
  }

  Scratch root_;
};

TEST_F(FixtureMachine, IntelPstateInvertsItsBoostSwitch) {
  set_policy("intel_pstate", "powersave");
  cpu_file("intel_pstate/no_turbo", "0");
  cpu_file("smt/active", "1");
  EXPECT_EQ(host().frequency_driver(), "intel_pstate");
  EXPECT_TRUE(host().boost());
  EXPECT_TRUE(host().smt());
  EXPECT_THAT(check("governor").remedy(), HasSubstr("performance"));
  EXPECT_THAT(check("boost").remedy(), HasSubstr("echo 1 > /sys/devices/system/cpu/intel_pstate"));
  EXPECT_EQ(check("SMT").outcome(), Check::DISTURBING);
}

TEST_F(FixtureMachine, AmdPstateHasABoostSwitchForEachCpu) {
  set_policy("amd-pstate-epp", "performance");
  cpu_file("cpufreq/boost", "1");
  cpu_file("cpu1/cpufreq/boost", "0");
  EXPECT_TRUE(host().has_boost());
  EXPECT_EQ(check("boost").outcome(), Check::OK);
  EXPECT_EQ(check("governor").outcome(), Check::OK);
}

TEST_F(FixtureMachine, AcpiHasOneBoostSwitch) {
  set_policy("acpi-cpufreq", "schedutil");
  cpu_file("cpufreq/boost", "1");
  EXPECT_EQ(host().governor(), "schedutil");
  EXPECT_THAT(check("boost").remedy(), HasSubstr("echo 0 > /sys/devices/system/cpu/cpufreq/boost"));
}

TEST_F(FixtureMachine, WhatCannotBeReadIsUnknownNotFine) {
  EXPECT_FALSE(host().has_governor() || host().has_boost() || host().has_smt());
  for (const char* name : {"governor", "boost", "SMT", "heat", "CPU quota"}) {
    EXPECT_EQ(check(name).outcome(), Check::UNKNOWN) << name;
  }
  EXPECT_EQ(evidence_of([] {}).ByteSizeLong(), 0);
}

TEST_F(FixtureMachine, TheProcessorIsNamedWithItsGeneration) {
  root_.write("proc/cpuinfo",
              "processor\t: 0\ncpu family\t: 6\nmodel\t\t: 143\nmodel name\t: Intel(R) Xeon(R)\n"
              "flags\t\t: fpu hypervisor");
  root_.write("sys/bus/event_source/devices/cpu_atom/cpus", "8-15");
  root_.write("sys/bus/event_source/devices/cpu_core/cpus", "0-7");
  root_.write("sys/bus/event_source/devices/power/cpumask", "0");
  root_.write("proc/sys/kernel/nmi_watchdog", "1");
  EXPECT_EQ(host().cpu_model(), "Intel(R) Xeon(R) (family 6, model 143)");
  EXPECT_TRUE(host().virtual_machine());
  EXPECT_THAT(host().core_pmus(), testing::ElementsAre("cpu_atom", "cpu_core"));
  EXPECT_EQ(check("NMI watchdog").remedy(), "sysctl kernel.nmi_watchdog=0");
}

TEST_F(FixtureMachine, ASampleGetsTheChangeInEachCount) {
  const auto set = [&](int step) {
    cpu_file("cpu1/thermal_throttle/core_throttle_count", std::to_string(7 + 2 * step));
    root_.write("sys/fs/cgroup/ci/cpu.stat", fmt::format("throttled_usec {}", 50 + 3 * step));
    root_.write("proc/stat", fmt::format("cpu  1 1 1 1 1 1 1 1\ncpu1 {} 0 0 9 0 0 0 {} 0 0\n"
                                         "cpu3 {} 0 0 {} 0 0 0 0 0 0\nintr 5",
                                         8 * step, 2 * step, 6 * step, 4 * step));
  };
  root_.write("proc/self/cgroup", "0::/ci/job");
  set(0);
  const v1::Evidence evidence = evidence_of([&] { set(1); });
  EXPECT_EQ(evidence.thermal_throttles(), 2);
  EXPECT_EQ(evidence.cgroup_throttled_ns(), 3000);
  EXPECT_DOUBLE_EQ(evidence.steal_share(), 0.2);
  EXPECT_DOUBLE_EQ(evidence.sibling_load(), 0.6);
}

TEST_F(FixtureMachine, CgroupVersion1IsReadToo) {
  root_.write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n0::/");
  root_.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000");
  root_.write("sys/fs/cgroup/cpu/cpu.stat", "nr_throttled 1\nthrottled_time 100");
  const v1::Evidence evidence =
      evidence_of([&] { root_.write("sys/fs/cgroup/cpu/cpu.stat", "throttled_time 700"); });
  EXPECT_EQ(evidence.cgroup_throttled_ns(), 600);
  EXPECT_EQ(check("CPU quota").outcome(), Check::DISTURBING);
}

TEST_F(FixtureMachine, TheTightestMemoryLimitCountsAndCacheIsFree) {
  root_.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    1000 kB");
  root_.write("proc/self/cgroup", "0::/ci/job");
  root_.write("sys/fs/cgroup/ci/job/memory.max", "max");
  EXPECT_EQ(memory_room(root_.path()).bytes, 921'600);
  root_.write("sys/fs/cgroup/ci/memory.max", "500000");
  root_.write("sys/fs/cgroup/ci/memory.current", "450000");
  root_.write("sys/fs/cgroup/ci/memory.stat", "inactive_file 100000\nactive_file 50000");
  EXPECT_EQ(memory_room(root_.path()).bytes, 180'000);
  EXPECT_EQ(memory_room(root_.path()).bound, "the cgroup's memory.max");
}

}  // namespace
}  // namespace counters::engine
