// Real processors, as their /sys shows them.
#include <fmt/format.h>

#include "daemon/scheduling/scheduler.hpp"
#include "tests/support/scratch.hpp"

namespace counters::service {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Lt;
using testing::Optional;
using testing::SizeIs;

class CoreKinds : public testing::Test {
 protected:
  void write_cpus(int first, int last, const std::string& file, const std::string& text) {
    for (int cpu = first; cpu <= last; ++cpu) {
      root_.write(fmt::format("sys/devices/system/cpu/cpu{}/{}", cpu, file), text);
    }
  }
  void set_top_mhz(int first, int last, int mhz) {
    write_cpus(first, last, "cpufreq/cpuinfo_max_freq", std::to_string(mhz * 1000));
  }
  void set_midr(int first, int last, const std::string& midr) {
    write_cpus(first, last, "regs/identification/midr_el1", "0x00000000" + midr);
  }
  void add_pmu(const std::string& name, const std::string& file, const std::string& text) {
    root_.write(fmt::format("sys/bus/event_source/devices/{}/{}", name, file), text);
  }

  Scheduler scheduler_for(const std::string& description) {
    std::vector<Core> cores = synthetic_cores(description);
    classify_cores(cores, root_.path());
    return Scheduler(cores);
  }

  /// The CPUs of the runs of one core that can run at once, in the order in which they are given.
  static std::vector<int> fill(Scheduler scheduler) {
    for (Ticket ticket = 1; ticket <= scheduler.cores().size(); ++ticket)
      scheduler.add(ticket, 1, {});
    std::vector<int> cpus;
    while (const std::optional<Grant> grant = scheduler.propose({})) {
      scheduler.start(*grant);
      cpus.push_back(grant->cpus.front());
    }
    return cpus;
  }

  Scratch root_;
};

TEST_F(CoreKinds, AThreadripperWithFavouredCoresIsUniform) {
  add_pmu("cpu", "type", "4");
  add_pmu("amd_l3", "cpumask", "0,16,32,48");
  set_top_mhz(0, 63, 5352);
  for (int core = 0; core < 16; ++core) set_top_mhz(2 * core, 2 * core + 1, 5517 + 161 * core);
  const Scheduler scheduler = scheduler_for("core:32 pu:2");
  EXPECT_THAT(fill(scheduler), SizeIs(32));
  EXPECT_EQ(scheduler.find_problem({.cores = 17}), std::nullopt);
  EXPECT_EQ(scheduler.find_problem({.cpus = {2, 40}}), std::nullopt);
  EXPECT_THAT(scheduler.wide_cpus(), SizeIs(32));
}

TEST_F(CoreKinds, GraceIsUniformThoughItsCoresDifferInSpeedAndCapacity) {
  add_pmu("armv8_pmuv3_0", "cpus", "0-143");
  add_pmu("nvidia_scf_pmu_0", "cpumask", "0");
  set_midr(0, 143, "410fd4f0");
  for (int cpu = 0; cpu < 144; ++cpu) {
    set_top_mhz(cpu, cpu, 3375 + 9 * (cpu % 12));
    write_cpus(cpu, cpu, "cpu_capacity", std::to_string(1024 - cpu % 12));
  }
  const Scheduler scheduler = scheduler_for("pack:2 core:72 pu:1");
  EXPECT_THAT(fill(scheduler), SizeIs(144));
  EXPECT_EQ(scheduler.find_problem({.cores = 144}), std::nullopt);
}

TEST_F(CoreKinds, AHybridIntelWithFavouredPerformanceCoresHasTwoKinds) {
  add_pmu("cpu_core", "cpus", "0-7");
  add_pmu("cpu_atom", "cpus", "8-23");
  set_top_mhz(0, 7, 5500);
  set_top_mhz(4, 5, 5700);
  set_top_mhz(8, 23, 4600);
  write_cpus(0, 7, "cpu_capacity", "987");
  write_cpus(4, 5, "cpu_capacity", "1024");
  write_cpus(8, 23, "cpu_capacity", "768");
  const Scheduler scheduler = scheduler_for("core:24 pu:1");
  EXPECT_THAT(fill(scheduler), ElementsAre(1, 2, 3, 4, 5, 6, 7, 0));
  EXPECT_THAT(scheduler.usual_cores(), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  EXPECT_THAT(scheduler.wide_cpus(), testing::AllOf(SizeIs(8), Each(Lt(8))));
  EXPECT_EQ(scheduler.find_problem({.cpus = {3, 4}}), std::nullopt);
  EXPECT_THAT(scheduler.find_problem({.cpus = {7, 8}}), Optional(HasSubstr("different kinds")));
  EXPECT_THAT(scheduler.find_problem({.cores = 17}), Optional(HasSubstr("at most 16")));
}

TEST_F(CoreKinds, IntelsPerformanceCoresComeFirstWithoutAFrequencyDriver) {
  add_pmu("cpu_core", "cpus", "0-1");
  add_pmu("cpu_atom", "cpus", "2-5");
  add_pmu("cpu_lowpower", "cpus", "6-7");
  EXPECT_THAT(fill(scheduler_for("core:8 pu:1")), ElementsAre(1, 0));
}

TEST_F(CoreKinds, BigAndLittleAreToldApartByMidrWhereOnePmuOrNoneCoversBoth) {
  set_midr(0, 3, "412fd050");
  set_midr(4, 5, "414fd0b0");
  set_midr(6, 7, "413fd0b1");  // The same part in another revision.
  write_cpus(0, 3, "cpu_capacity", "530");
  write_cpus(4, 7, "cpu_capacity", "1024");
  EXPECT_THAT(fill(scheduler_for("core:8 pu:1")), ElementsAre(4, 5, 6, 7));
  add_pmu("armv8_pmuv3", "cpus", "0-7");
  EXPECT_THAT(fill(scheduler_for("core:8 pu:1")), ElementsAre(4, 5, 6, 7));
}

TEST_F(CoreKinds, AmdsDenseCoresAreAKindOfTheirOwn) {
  add_pmu("cpu", "type", "4");
  set_top_mhz(0, 5, 3300);
  set_top_mhz(0, 0, 5100);
  set_top_mhz(4, 4, 5100);
  EXPECT_THAT(fill(scheduler_for("core:6 pu:1")), ElementsAre(4, 0));
}

}  // namespace
}  // namespace counters::service
