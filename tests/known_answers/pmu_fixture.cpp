#include "pmu_fixture.hpp"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <system_error>

namespace known_answers {

std::optional<double> exact_ipc() {
  const char* text = std::getenv("KNOWN_ANSWERS_EXACT_IPC");
  if (text == nullptr) return std::nullopt;
  return std::stod(text);
}

int pmu_error() {
  perf_event_attr attr{};
  attr.size = sizeof attr;
  attr.type = PERF_TYPE_HARDWARE;
  attr.config = PERF_COUNT_HW_INSTRUCTIONS;
  attr.exclude_kernel = true;
  attr.exclude_hv = true;
  const auto descriptor =
      static_cast<int>(syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
  if (descriptor < 0) return errno;
  known_loop(1'000);
  std::uint64_t count = 0;
  const bool counts = read(descriptor, &count, sizeof count) > 0 && count > 0;
  close(descriptor);
  return counts ? 0 : ENODATA;  // Some hypervisors offer a PMU that counts nothing.
}

std::optional<int> kernel_setting(const std::string& name) {
  std::ifstream file("/proc/sys/kernel/" + name);
  int value = 0;
  if (!(file >> value)) return std::nullopt;
  return value;
}

double value_of(const counters::Reading& reading, std::string_view event) {
  const std::optional<double> value = reading.value(event);
  if (!value) ADD_FAILURE() << event << " has no value: " << reading.reason(event);
  return value.value_or(NAN);
}

testing::Matcher<double> is_count(double expected, double extra) {
  const double tolerance = exact_ipc() ? 0 : 200 + expected / 1000;
  return testing::AllOf(testing::Ge(expected - tolerance),
                        testing::Le(expected + extra + tolerance));
}

void PmuTest::SetUp() {
  ASSERT_EQ(sched_getaffinity(0, sizeof allowed_, &allowed_), 0);
  if (const int error = pmu_error(); error != 0) {
    GTEST_SKIP() << (error == ENOENT ? "this machine has no PMU" : "the PMU cannot be used") << " ("
                 << std::generic_category().message(error)
                 << "); scripts/test-pmu runs this test on an emulated one";
  }
  cpu_set_t current{};
  CPU_SET(sched_getcpu(), &current);
  ASSERT_EQ(sched_setaffinity(0, sizeof current, &current), 0);
}

void PmuTest::TearDown() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

}  // namespace known_answers
