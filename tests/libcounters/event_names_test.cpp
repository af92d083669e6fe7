// From names to the attributes that reach the kernel.
#include <cstdio>
#include <cstdlib>
#include <map>

#include "expectations.hpp"
#include "tests/libcounters/fakes/fake_kernel.hpp"

namespace counters::test {
namespace {

perf_event_attr attr_of(FakeKernel& kernel, std::string_view event) {
  const Group group = kernel.open_group(event);
  const std::vector<perf_event_attr> attrs = kernel.open_events();
  EXPECT_EQ(attrs.size(), 1U) << event << '\n' << group.reading();
  return attrs.empty() ? perf_event_attr{} : attrs.front();
}

testing::AssertionResult encodes(FakeKernel& kernel, std::string_view event, std::uint32_t type,
                                 std::uint64_t config, std::uint64_t config1 = 0) {
  const perf_event_attr attr = attr_of(kernel, event);
  return testing::AssertionResult(attr.type == type && attr.config == config &&
                                  attr.config1 == config1)
         << "type " << attr.type << ", config " << attr.config << ", config1 " << attr.config1;
}

testing::AssertionResult is_unknown(std::string_view events, std::string_view words) {
  FakeKernel kernel;
  return refuses([&] { kernel.open_group(events); }, ErrorCode::kUnknownEvent, words);
}

TEST(EventNames, GenericNamesAndAliasesHavePerfsCodes) {
  FakeKernel kernel;
  EXPECT_TRUE(encodes(kernel, "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES));
  EXPECT_TRUE(encodes(kernel, "Branch-Instructions", PERF_TYPE_HARDWARE, 4));
  EXPECT_TRUE(encodes(kernel, "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES));
  EXPECT_TRUE(encodes(kernel, "L1-dcache-load-misses", PERF_TYPE_HW_CACHE, 0x10000));
  EXPECT_TRUE(encodes(kernel, "LLC-stores", PERF_TYPE_HW_CACHE, 0x102));
  EXPECT_TRUE(encodes(kernel, "dTLB-prefetch-misses", PERF_TYPE_HW_CACHE, 0x10203));
}

TEST(EventNames, ModifiersChooseTheScope) {
  FakeKernel kernel;
  Group group = kernel.open_group("cycles:u, cycles:k ,cycles:uk,cpu/event=0x3c/u");
  const Reading reading = group.measure([&] {
    kernel.run(100ns);
    kernel.run(10ns, Scope::kKernel);
  });
  EXPECT_TRUE(reads(reading, "cycles:u", 300, Source::kHardware, Scope::kUser));
  EXPECT_TRUE(reads(reading, "cycles:k", 30, Source::kHardware, Scope::kKernel));
  EXPECT_TRUE(reads(reading, "cycles:uk", 330, Source::kHardware));
  EXPECT_TRUE(reads(reading, "cpu/event=0x3c/u", 300, Source::kHardware, Scope::kUser));
}

TEST(EventNames, SeparateModifiersAddUp) {
  FakeKernel kernel;
  EXPECT_TRUE(reads(measure(kernel, "cycles:u:k", 100ns), "cycles", 300, Source::kHardware));
}

TEST(EventNames, RawCodesAreHexadecimal) {
  FakeKernel kernel;
  EXPECT_TRUE(encodes(kernel, "r01c2", PERF_TYPE_RAW, 0x1c2));
  EXPECT_TRUE(encodes(kernel, "cpu/r1c2/", PERF_TYPE_RAW, 0x1c2));
}

TEST(EventNames, TermsGoWhereSysfsSays) {
  FakeKernel kernel;
  EXPECT_TRUE(encodes(kernel, "cpu/event=0x2e,umask=65,edge/", 4, 0x4412e));
  EXPECT_TRUE(encodes(kernel, "cpu/event=0x28f/", 4, 0x2'0000'008f));
  EXPECT_TRUE(encodes(kernel, "cpu/config=7,config1=9/", 4, 7, 9));
}

TEST(EventNames, PublishedEventsKeepConfig1AndTakeOverrides) {
  FakeKernel kernel;
  EXPECT_TRUE(encodes(kernel, "mem-loads", 4, 0x1cd, 3));
  EXPECT_TRUE(encodes(kernel, "cpu/mem-loads,ldlat=30/", 4, 0x1cd, 30));
}

TEST(EventNames, PublishedUnitAndScaleApply) {
  FakeKernel kernel;
  const std::string event = "sys/bus/event_source/devices/cpu/events/traffic";
  kernel.tree.write(event, "event=0x77");
  kernel.tree.write(event + ".unit", "MiB");
  kernel.tree.write(event + ".scale", "2.5e-1");
  const Reading reading = measure(kernel, "traffic", 100ns);
  EXPECT_TRUE(reads(reading, "traffic", 25, Source::kHardware));
  EXPECT_EQ(reading[0].unit, "MiB");
  EXPECT_EQ(reading[0].raw, 100U);
}

TEST(EventNames, NameTermLabelsTheValue) {
  FakeKernel kernel;
  const Reading reading = measure(kernel, "cpu/event=0xc0,name=retired/,faults", 100ns);
  EXPECT_TRUE(reads(reading, "retired", 600, Source::kHardware));
  EXPECT_EQ(reading[1].name, "faults");
}

TEST(EventNames, GenericNamesWorkBetweenAPmusSlashes) {
  FakeKernel kernel(intel_hybrid());
  EXPECT_TRUE(encodes(kernel, "cpu_atom/cycles/", PERF_TYPE_HARDWARE, std::uint64_t{10} << 32));
  const Reading reading = measure(kernel, "cpu_core/cycles/,cpu_core/instructions/", 100ns);
  EXPECT_TRUE(reads(reading, "ipc", 2, Source::kHardware));
}

TEST(EventNames, WrongNamesGetTheNearestChoices) {
  EXPECT_TRUE(is_unknown("cycles,instrucions", "'instrucions'; nearest: instructions"));
  EXPECT_TRUE(is_unknown("mem-lods", "mem-loads"));
  for (const char* list : {"{cycles", "cycles}", "{cycles,{faults}}", "{cycles}:u"})
    EXPECT_TRUE(is_unknown(list, "braces go around events"));
  EXPECT_TRUE(is_unknown("ipc", "comes with cycles,instructions"));
  EXPECT_TRUE(is_unknown("cycles:x", "cycles:x"));
  EXPECT_TRUE(is_unknown(":u", "unknown event"));
  EXPECT_TRUE(is_unknown("gpu/event=1/", "it has: cpu, msr, software, uncore"));
}

TEST(EventNames, WrongTermsAreExplained) {
  EXPECT_TRUE(is_unknown("cpu/event=1", "not of the form pmu/terms/"));
  EXPECT_TRUE(is_unknown("cpu//", "no event between the slashes"));
  EXPECT_TRUE(is_unknown("cpu/umsk=1/", "nearest: umask"));
  EXPECT_TRUE(is_unknown("cpu/umask=0x100/", "does not fit in its 8 bits"));
  EXPECT_TRUE(is_unknown("cpu/event=-1/", "needs a number"));
}

TEST(EventNames, EmptyAndOversizedListsAndUnknownFlagsAreRefused) {
  FakeKernel kernel;
  const auto is_invalid = [&](const std::string& events, Flags flags, std::string_view words) {
    return refuses([&] { kernel.open_group(events, flags); }, ErrorCode::kInvalidArgument, words);
  };
  std::string many;
  for (int i = 0; i < 257; ++i) many += "cs,";
  EXPECT_TRUE(is_invalid(" , ", Flags::kNone, "empty"));
  EXPECT_TRUE(is_invalid(many, Flags::kNone, "at most 256 events"));
  EXPECT_TRUE(is_invalid(std::string(257, 'x'), Flags::kNone, "at most 256 bytes"));
  EXPECT_TRUE(is_invalid("cs", Flags{1024}, "1024"));
  EXPECT_TRUE(kernel.open_events().empty());
}

TEST(EventNames, CoreEventsOfAMachineWithoutAPmuAreNoMistake) {
  FakeKernel kernel({.pmus = {}});
  const Reading reading = measure(kernel, "cpu/event=0xc0/,r00c0", 1us);
  EXPECT_TRUE(lacks(reading, "cpu/event=0xc0/", "no PMU"));
  EXPECT_TRUE(lacks(reading, "r00c0", "no PMU"));
}

TEST(EventNames, AreListedWithoutOpening) {
  EXPECT_EQ(event_names("cpu-cycles:u, wall-time,faults"),
            (std::vector<std::string>{"cpu-cycles:u", "faults"}));
  std::map<std::string, EventKind, std::less<>> kinds;
  for_each_event([&](std::string_view name, EventKind kind, auto) { kinds.emplace(name, kind); });
  EXPECT_EQ(kinds.at("cycles"), EventKind::kHardware);
  EXPECT_EQ(kinds.at("LLC-load-misses"), EventKind::kCache);
  EXPECT_EQ(kinds.at("task-clock"), EventKind::kSoftware);
}

#if defined(__x86_64__)  // libpfm4 holds the tables of its own architecture only.

/// libpfm4 reads its environment once, so `check` runs in a process of its own.
void expect_with_table(const char* table, const std::function<testing::AssertionResult()>& check) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [&] {
    setenv("LIBPFM_FORCE_PMU", table, 1);
    const testing::AssertionResult result = check();
    std::fputs(result.message(), stderr);
    std::_Exit(result ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

/// All that libpfm4 has for an Intel CPU that is newer than itself.
constexpr const char* kTableOfUnknownCpus = "ix86arch";

TEST(NativeEvents, KeepTheirConfig1) {
  expect_with_table("skl", [] {
    // Intel's manual: event 0xcd, unit mask 1, and the threshold in a register of its own.
    FakeKernel kernel;
    const perf_event_attr attr = attr_of(kernel, "MEM_TRANS_RETIRED:LOAD_LATENCY:ldlat=32");
    return verdict(attr.type == 4 && (attr.config & 0xffff) == 0x1cd && attr.config1 == 32,
                   std::to_string(attr.config) + " " + std::to_string(attr.config1));
  });
}

TEST(NativeEvents, AreCountedInTheScopeOfTheirModifiers) {
  expect_with_table("skl", [] {
    FakeKernel kernel;
    const Reading reading = measure(kernel, "inst_retired.any_p:u:c=0", 100ns);
    return reads(reading, reading[0].name, 600, Source::kHardware, Scope::kUser);
  });
}

TEST(NativeEvents, WithAWrongUnitMaskAreRefused) {
  expect_with_table("skl",
                    [] { return is_unknown("INST_RETIRED:NONSENSE", "INST_RETIRED:NONSENSE"); });
}

TEST(NativeEvents, OnACpuNewerThanLibpfmPointToRawCodesAndCostNoOtherEvent) {
  expect_with_table(kTableOfUnknownCpus, [] {
    FakeKernel kernel;
    const Reading reading = measure(kernel, "UOPS_ISSUED:ANY,cycles,r00c0,slots", 100ns);
    return verdict(lacks(reading, "UOPS_ISSUED:ANY", "newer than libpfm4") &&
                       reads(reading, "cycles", 300, Source::kHardware) &&
                       reads(reading, "r00c0", 600, Source::kHardware) &&
                       reads(reading, "slots", 1200, Source::kHardware),
                   reading.text());
  });
}

TEST(NativeEvents, ThatLibpfmNeverHeardOfPointToRawCodes) {
  expect_with_table(kTableOfUnknownCpus,
                    [] { return is_unknown("EVENT_OF_A_LATER_CPU", "newer than libpfm4"); });
}

#endif

}  // namespace
}  // namespace counters::test
