// Looking values up, deriving from them, and printing them.
#include <locale>
#include <sstream>

#include "expectations.hpp"
#include "tests/libcounters/fakes/fake_kernel.hpp"

namespace counters::test {
namespace {

Reading reading_of(std::string_view events, Nanoseconds time, const FakeMachine& machine = {}) {
  FakeKernel kernel(machine);
  return measure(kernel, events, time);
}

TEST(Readings, ListTheEventsInOrderThenWallTimeAndIpc) {
  const Reading reading = reading_of("faults,instructions,wall-time,cpu-cycles", 10ns);
  std::string names;
  for (std::size_t i = 0; i < reading.size(); ++i) names += reading[i].name + " ";
  EXPECT_EQ(names, "faults instructions cpu-cycles wall-time ipc ");
  EXPECT_EQ(reading_of("wall-time", 10ns).size(), 1U);
  EXPECT_EQ(reading_of("cycles", 10ns).find("ipc"), nullptr);
}

TEST(Readings, FindAnEventBySpellingThenByAnyAlias) {
  const Reading reading = reading_of("cpu-cycles:u,cycles:k,faults", 10ns);
  EXPECT_EQ(reading.find("cycles:k"), &reading[1]);
  EXPECT_EQ(reading.find("cycles"), &reading[0]);
  EXPECT_EQ(reading.find("page-faults"), &reading[2]);
  EXPECT_EQ(reading.value("branches"), std::nullopt);
  EXPECT_EQ(reading.source("branches"), Source::kUnavailable);
  EXPECT_TRUE(contains(reading.reason("branches"), "not among the events"));
  EXPECT_STREQ(reading.reason("cycles"), "");
}

TEST(Readings, DeriveIpcOnlyWithinOneScope) {
  EXPECT_TRUE(lacks(reading_of("cycles,instructions:u", 10ns), "ipc", "different scopes"));
  EXPECT_TRUE(reads(reading_of("cycles,instructions:u,cycles:u", 10ns), "ipc", 2, Source::kHardware,
                    Scope::kUser));
}

TEST(Readings, HaveNoIpcThatNoProcessorReaches) {
  const FakeMachine broken{.pmus = {{.cycles_per_ns = 1, .instructions_per_ns = 900}}};
  EXPECT_TRUE(lacks(reading_of("cycles,instructions", 1ms, broken), "ipc", "a counter is wrong"));
}

TEST(Readings, PerItemDividesEverythingButIpc) {
  const Reading reading = reading_of("cycles,instructions,rbad", 100ns).per(4).per(2);
  EXPECT_TRUE(reads(reading, "cycles", 37.5, Source::kHardware));
  EXPECT_TRUE(reads(reading, "wall-time", 12.5, Source::kSoftware));
  EXPECT_TRUE(reads(reading, "ipc", 2, Source::kHardware));
  EXPECT_TRUE(lacks(reading, "rbad", "does not provide"));
  EXPECT_EQ(reading[0].raw, 300U);
  EXPECT_TRUE(contains(reading.json(), R"("items":8.0)"));
}

TEST(Readings, PerItemNeedsAPositiveFiniteNumber) {
  const Reading reading = reading_of("cycles", 100ns);
  for (const double items : {0.0, -1.0, double{NAN}, double{INFINITY}}) {
    EXPECT_TRUE(refuses([&] { reading.per(items); }, ErrorCode::kInvalidArgument, "positive"));
  }
}

TEST(Readings, AddUpWithTheWeakerSourceAndAFreshIpc) {
  const FakeMachine slow{.pmus = {{.counters = 1, .cycles_per_ns = 5, .instructions_per_ns = 2}}};
  const Reading total =
      reading_of("cycles,instructions", 2ms) + reading_of("cycles,instructions", 2ms, slow);
  EXPECT_TRUE(reads(total, "cycles", 16e6, Source::kScaled));
  EXPECT_TRUE(reads(total, "ipc", 1, Source::kScaled));
  EXPECT_EQ(total.spans(), 2U);
  EXPECT_EQ(total[0].running, 3ms);
}

TEST(Readings, AddUpToNothingIfAPartIsMissingOrOfAnotherScope) {
  const Reading whole = reading_of("cycles", 10ns);
  EXPECT_TRUE(lacks(whole + reading_of("cycles", 10ns, {.pmus = {}}), "cycles", "no PMU"));
  EXPECT_TRUE(lacks(whole + reading_of("cycles", 10ns, {.paranoid = 2}), "cycles", "scopes"));
}

TEST(Readings, OfOtherEventsOrPerItemCannotBeAdded) {
  const Reading reading = reading_of("cycles", 10ns);
  for (const Reading& other : {reading_of("branches", 10ns), reading.per(2)}) {
    EXPECT_TRUE(refuses([&] { return reading + other; }, ErrorCode::kInvalidArgument, "same"));
  }
}

TEST(ReadingText, GivesEachFigureWithItsSourceOrItsReason) {
  EXPECT_EQ(
      reading_of("cycles,instructions,faults,cs:u", 1ms, {.pmus = {}}).text(),
      "cycles                     -     unavailable: this machine has no PMU; use bare metal, "
      "or a VM with a virtual PMU (QEMU: -cpu host,pmu=on)\n"
      "instructions               -     unavailable: this machine has no PMU; use bare metal, "
      "or a VM with a virtual PMU (QEMU: -cpu host,pmu=on)\n"
      "faults                     0     software\n"
      "cs:u                       0     software\n"
      "wall-time          1,000,000 ns  software\n"
      "ipc                        -     unavailable: this machine has no PMU; use bare metal, "
      "or a VM with a virtual PMU (QEMU: -cpu host,pmu=on)\n"
      "(cs:u: from getrusage: it happens in the kernel, so it would read 0 in user space; "
      "drop :u)\n");
}

TEST(ReadingText, MarksScalingAndScopeAndGivesEachNoteOnce) {
  EXPECT_EQ(reading_of("cycles,r01", 2ms, {.pmus = {{.counters = 1}}, .paranoid = 2}).text(),
            "cycles          6,000,000     scaled from 50.0% of the time, user space only\n"
            "r01             2,000,000     scaled from 50.0% of the time, user space only\n"
            "wall-time       2,000,000 ns  software\n"
            "(cycles, r01: user space only (perf_event_paranoid is 2); include the kernel with: "
            "sysctl kernel.perf_event_paranoid=1)\n");
}

TEST(ReadingText, NeverRoundsASmallFigureToZero) {
  EXPECT_EQ(reading_of("cycles", 10ns).per(1e6).text(),
            "cycles         0.00003000     hardware\n"
            "wall-time      0.00001000 ns  software\n"
            "(per item, of 1,000,000)\n");
}

TEST(ReadingText, IgnoresTheLocale) {
  struct DecimalComma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  std::ostringstream out;
  out.imbue(std::locale(out.getloc(), new DecimalComma));
  out << reading_of("cycles", 10ns).per(4);
  EXPECT_TRUE(contains(out.str(), " 7.500 "));
}

TEST(ReadingJson, PrintsATrueZeroAndLeavesAMissingValueOut) {
  EXPECT_EQ(reading_of("cycles:u,faults,migrations:u", 10ns).json(),
            R"({"spans":1,"overhead_subtracted":false,"values":[)"
            R"({"name":"cycles:u","source":"HARDWARE","scope":"USER","unit":"","value":30.0,)"
            R"("raw":30,"enabled_ns":10,"running_ns":10},)"
            R"({"name":"faults","source":"SOFTWARE","scope":"ALL","unit":"","value":0.0,)"
            R"("raw":0,"enabled_ns":10,"running_ns":10},)"
            R"({"name":"migrations:u","source":"UNAVAILABLE","reason":"it happens in the kernel, )"
            R"(so it would read 0 in user space; drop :u"},)"
            R"({"name":"wall-time","source":"SOFTWARE","scope":"ALL","unit":"ns","value":10.0,)"
            R"("raw":10}]})");
}

}  // namespace
}  // namespace counters::test
