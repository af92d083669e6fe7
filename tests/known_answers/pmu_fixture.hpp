// What the machine under the tests offers, and how closely its counts must match.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sched.h>

#include <optional>
#include <string>
#include <string_view>

#include "counters/counters.hpp"
#include "known_loop.hpp"

namespace known_answers {

inline constexpr std::string_view kUserEvents = "cycles:u,instructions:u";

/// The IPC of an emulator that counts exactly, from KNOWN_ANSWERS_EXACT_IPC. Empty on real CPUs.
std::optional<double> exact_ipc();

/// 0 if this process can count its instructions, else errno. It asks the kernel, so that a fault in
/// the library cannot turn failures into skips.
int pmu_error();

/// The number in /proc/sys/kernel/NAME.
std::optional<int> kernel_setting(const std::string& name);

/// The event's value. If it has none, the test fails with the reason and gets NaN.
double value_of(const counters::Reading& reading, std::string_view event);

/// Matches `expected` and up to `extra` more. A real CPU gets a tolerance on top: it counts about
/// one instruction for each interrupt.
testing::Matcher<double> is_count(double expected, double extra = 0);

/// Skips where there is no PMU. Keeps the thread on one CPU, and so on one kind of core.
class PmuTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

 private:
  cpu_set_t allowed_{};
};

}  // namespace known_answers
