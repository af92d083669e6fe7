// The C++ and C APIs on the running kernel. Page faults can be counted on every machine, by a
// software event or by getrusage, so nothing here depends on a PMU or on privileges.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cstdio>
#include <filesystem>
#include <memory>
#include <thread>

#include "counters/counters.h"
#include "expectations.hpp"
#include "real_work.hpp"

namespace counters::test {
namespace {

testing::AssertionResult faults_are(const Reading& reading, int pages) {
  return between(reading, "page-faults", pages, pages + kStrayFaults);
}

std::ptrdiff_t open_descriptors() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
}

TEST(RealKernel, EveryDefaultEventHasAValueOrAReason) {
  const Reading reading = Group().measure([] { touch_pages(); });
  ASSERT_EQ(reading.size(), 6U);
  for (std::size_t i = 0; i < reading.size(); ++i) {
    const Value& value = reading[i];
    EXPECT_EQ(value.value.has_value(), value.reason.empty()) << reading;
    EXPECT_EQ(value.value.has_value(), value.source != Source::kUnavailable) << reading;
    EXPECT_NE(value.value, 0) << reading;
  }
  EXPECT_TRUE(faults_are(reading, kPages));
  EXPECT_EQ(reading.source("task-clock"), Source::kSoftware);
}

TEST(RealKernel, PausedWorkIsNotCounted) {
  Group group("page-faults");
  group.start();
  touch_pages();
  group.pause();
  touch_pages();
  group.resume();
  touch_pages();
  group.stop();
  EXPECT_TRUE(faults_are(group.reading(), 2 * kPages));
}

TEST(RealKernel, SleepsAreContextSwitchesInEveryScope) {
  const Reading reading = Group("cs,cs:u").measure([] {
    for (int sleep = 0; sleep < 5; ++sleep) std::this_thread::sleep_for(2ms);
  });
  EXPECT_GT(number(reading, "cs"), 0) << reading;
  EXPECT_GT(number(reading, "cs:u"), 0) << reading;
}

TEST(RealKernel, ChildThreadsAndProcessesCountOnlyOnRequest) {
  Group own("page-faults");
  Group family("page-faults", Flags::kChildren);
  own.start();
  family.start();
  std::thread([] { touch_pages(); }).join();
  ASSERT_TRUE(holds_in_child([] {
    touch_pages();
    return true;
  }));
  family.stop();
  own.stop();
  EXPECT_TRUE(between(own.reading(), "page-faults", 0, kPages / 2.0));
  EXPECT_TRUE(between(family.reading(), "page-faults", 2 * kPages, 2.5 * kPages));
}

TEST(RealKernel, AForkedChildCanOpenItsOwnGroupAndLeavesTheParentsAlone) {
  Group group("page-faults");
  EXPECT_TRUE(holds_in_child([&] {
    const Reading inherited = group.measure([] { touch_pages(); });
    group = Group("page-faults");
    return lacks(inherited, "page-faults", "before a fork") &&
           faults_are(group.measure([] { touch_pages(); }), kPages);
  }));
  EXPECT_TRUE(faults_are(group.measure([] { touch_pages(); }), kPages));
}

/// Makes perf_event_open fail for the rest of this process, as a container's default policy does.
bool forbid_perf_event_open() {
  sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const sock_fprog filter{std::size(steps), steps};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

TEST(RealKernel, UnderSeccompUsageAndClocksStandIn) {
  if (!holds_in_child(forbid_perf_event_open)) GTEST_SKIP() << "this kernel has no seccomp filters";
  EXPECT_TRUE(holds_in_child([] {
    forbid_perf_event_open();
    const Reading reading = Group().measure([] { touch_pages(); });
    return faults_are(reading, kPages) && contains(note_of(reading, "page-faults"), "seccomp") &&
           number(reading, "task-clock") > 0 && lacks(reading, "cycles", "");
  }));
}

TEST(RealKernel, EventsThatTheProgramDisabledAreNotAFalseZero) {
  Group group("page-faults:u");
  if (!group.overhead().value("page-faults")) GTEST_SKIP() << group.overhead().reason("faults");
  ASSERT_EQ(prctl(PR_TASK_PERF_EVENTS_DISABLE, 0, 0, 0, 0), 0);
  const Reading reading = group.measure([] { touch_pages(); });
  ASSERT_EQ(prctl(PR_TASK_PERF_EVENTS_ENABLE, 0, 0, 0, 0), 0);
  EXPECT_TRUE(lacks(reading, "page-faults", "disabled"));
}

TEST(RealKernel, GroupsLeaveNoDescriptorOpen) {
  const std::ptrdiff_t before = open_descriptors();
  EXPECT_EQ(Group().measure([] { return 1; }).spans(), 1U);
  EXPECT_THROW(Group("page-faults,nonsense"), Error);
  EXPECT_EQ(open_descriptors(), before);
}

TEST(RealKernel, CyclesAreCountedOrEstimatedOnRequest) {
  const Reading reading = Group("cycles", Flags::kEstimateCycles).measure([] {
    for (int turn = 0; turn < 20; ++turn) touch_pages();
  });
  EXPECT_GT(number(reading, "cycles"), 0) << reading;
  EXPECT_GT(probe_clock_speed(), 0);
}

using CGroup = std::unique_ptr<counters_group, decltype(&counters_close)>;

CGroup measured_in_c(const char* events, std::uint64_t flags = 0) {
  CGroup group(counters_open_with(events, flags, nullptr), counters_close);
  counters_start(group.get());
  touch_pages();
  counters_pause(group.get());
  touch_pages();
  counters_resume(group.get());
  touch_pages();
  counters_stop(group.get());
  return group;
}

template <typename Print>
std::string printed(const Print& print) {
  char* buffer = nullptr;
  std::size_t size = 0;
  FILE* out = open_memstream(&buffer, &size);
  print(out);
  std::fclose(out);
  std::string text(buffer, size);
  std::free(buffer);
  return text;
}

TEST(CApi, GivesValuesWithTheirSourceAndScope) {
  const CGroup group = measured_in_c("faults,task-clock");
  double faults = -1;
  double per_page = -1;
  double overhead = -1;
  ASSERT_TRUE(counters_value(group.get(), "page-faults", &faults));
  EXPECT_GE(faults, 2 * kPages);
  EXPECT_LE(faults, 2 * kPages + kStrayFaults);
  EXPECT_TRUE(counters_value_per(group.get(), "faults", kPages, &per_page));
  EXPECT_EQ(per_page, faults / kPages);
  EXPECT_TRUE(counters_overhead(group.get(), "faults", &overhead));
  EXPECT_EQ(overhead, 0);
  EXPECT_STREQ(counters_source_name(counters_value_source(group.get(), "faults")), "SOFTWARE");
  EXPECT_EQ(counters_value_scope(group.get(), "task-clock"), COUNTERS_SCOPE_ALL);
  EXPECT_STREQ(counters_reason(group.get(), "faults"), "");
}

TEST(CApi, GivesAReasonOrANoteAndLeavesAMissingValueAlone) {
  const CGroup group = measured_in_c("migrations:u,cs:u");
  double value = -1;
  EXPECT_FALSE(counters_value(group.get(), "migrations", &value));
  EXPECT_FALSE(counters_value(group.get(), "branches", &value));
  EXPECT_FALSE(counters_value_per(group.get(), "cs", 0, &value));
  EXPECT_EQ(value, -1);
  EXPECT_EQ(counters_value_source(group.get(), "migrations"), COUNTERS_SOURCE_UNAVAILABLE);
  const char* reason = counters_reason(group.get(), "migrations");
  EXPECT_TRUE(contains(counters_note(group.get(), "cs"), "from getrusage"));
  EXPECT_TRUE(contains(reason, "drop :u"));
}

TEST(CApi, ListsTheDefaultEvents) {
  const CGroup group(counters_open(nullptr, nullptr), counters_close);
  std::string names;
  for (std::size_t i = 0; i < counters_event_count(group.get()); ++i) {
    names.append(counters_event_name(group.get(), i)).append(" ");
  }
  EXPECT_EQ(names, "cycles instructions page-faults task-clock wall-time ipc ");
  EXPECT_EQ(counters_event_name(group.get(), 6), nullptr);
}

TEST(CApi, ReportsMistakesInTheCallersError) {
  counters_error error;
  EXPECT_EQ(counters_open("cylces", &error), nullptr);
  EXPECT_EQ(error.code, COUNTERS_ERROR_UNKNOWN_EVENT);
  EXPECT_TRUE(contains(error.message, "nearest: cycles"));
  EXPECT_EQ(counters_open_with("cs", UINT64_C(1) << 40, &error), nullptr);
  EXPECT_EQ(error.code, COUNTERS_ERROR_INVALID_ARGUMENT);
  EXPECT_FALSE(counters_regions_configure(nullptr, COUNTERS_CHILDREN, &error));
  EXPECT_TRUE(contains(error.message, "regions cannot count children"));
  EXPECT_EQ(counters_open("cylces", nullptr), nullptr);
  counters_close(counters_open("cs", &error));
  EXPECT_EQ(error.code, 0);
}

TEST(CApi, TakesANullGroupAsOneWithoutEvents) {
  const CGroup none = measured_in_c("nonsense");
  ASSERT_EQ(none, nullptr);
  double value = 0;
  EXPECT_FALSE(counters_value(nullptr, "cycles", &value));
  EXPECT_FALSE(counters_overhead(nullptr, "cycles", &value));
  EXPECT_EQ(counters_event_count(nullptr), 0U);
  EXPECT_TRUE(contains(counters_reason(nullptr, "cycles"), "NULL"));
  EXPECT_EQ(printed([](FILE* out) { counters_print(nullptr, out); }), "");
  EXPECT_FALSE(counters_region_begin(nullptr));
}

TEST(CApi, PrintsTextAndJson) {
  const CGroup group = measured_in_c("faults", COUNTERS_SUBTRACT_OVERHEAD);
  EXPECT_TRUE(contains(printed([&](FILE* out) { counters_print(group.get(), out); }), "software"));
  EXPECT_TRUE(contains(printed([&](FILE* out) { counters_print_per(group.get(), 8, out); }),
                       "(per item, of 8)"));
  EXPECT_TRUE(contains(printed([&](FILE* out) { counters_print_json(group.get(), out); }),
                       R"({"spans":2,"overhead_subtracted":true,"values":[{"name":"faults")"));
}

TEST(CApi, CountsRegions) {
  ASSERT_TRUE(counters_region_begin("c-outer"));
  ASSERT_TRUE(counters_region_begin("inner"));
  touch_pages();
  EXPECT_FALSE(counters_region_end("c-outer"));
  EXPECT_TRUE(counters_region_end("inner"));
  EXPECT_TRUE(counters_region_end("c-outer"));
  double faults = 0;
  EXPECT_FALSE(counters_region_value("inner", "faults", &faults));
  EXPECT_TRUE(counters_region_value("c-outer/inner", "faults", &faults));
  EXPECT_GE(faults, kPages);
  EXPECT_EQ(counters_region_source("c-outer", "faults"), COUNTERS_SOURCE_SOFTWARE);
  EXPECT_EQ(counters_region_calls("c-outer"), 1U);
  EXPECT_TRUE(contains(printed(counters_regions_print), "c-outer/inner: 1 call on 1 thread\n"));
  EXPECT_TRUE(contains(printed(counters_regions_print_json), R"("path":"c-outer/inner")"));
}

}  // namespace
}  // namespace counters::test
