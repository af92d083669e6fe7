// Descriptions of machines, and the /sys and /proc trees that they would show.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace counters::test {

inline constexpr std::uint32_t kUncoreType = 20;
inline constexpr std::uint32_t kMsrType = 21;

struct FakePmu {
  std::string name = "cpu";
  std::uint32_t type = 4;
  std::vector<int> cpus;  ///< Empty if every core has it.
  int counters = 4;
  /// Rates while the thread runs. Every other event happens once a nanosecond.
  std::uint64_t cycles_per_ns = 3, instructions_per_ns = 6;
  /// As Intel's big cores from Ice Lake on. Without it, the same codes are ordinary events.
  bool has_topdown = true;
};

/// An event by its `type` and the lower half of its `config`.
struct FakeEvent {
  std::uint32_t type, code;
  bool operator==(const FakeEvent&) const = default;
};

/// What a mapped page offers for telling the time.
enum class PageClock {
  kNone,
  kSinceUpdate,  ///< Only how old its own times are.
  kFull,         ///< Also the scheduler's clock.
  kShort,        ///< The same, from a timer that wraps.
};

struct FakeMachine {
  std::vector<FakePmu> pmus = {FakePmu{}};
  bool is_arm = false;  ///< Arm's sysfs layout and, as in Linux 6.1, no PMU type in `config`.
  bool has_sysfs = true;
  bool counts_nothing = false;
  std::vector<FakeEvent> filtered;  ///< By a hypervisor: they open and run, but stay at 0.
  std::vector<FakeEvent> rare;      ///< They happen only when provoked, and by FakeKernel::cause().
  std::vector<FakeEvent> exotic;    ///< They happen only by FakeKernel::cause().
  bool has_filters = true;          ///< Without them, every exclude bit is EINVAL.
  int held_counters = 0;            ///< By the NMI watchdog; the open does not know of them.
  std::vector<int> allowed_cpus = {0, 1, 2, 3};  ///< The thread starts on the first.

  int paranoid = 1;
  bool has_seccomp = false;
  int open_error = 0;  ///< The errno of every open.
  int enable_error = 0;
  int descriptors = 1024;
  int threads = 1;
  bool usage_has_faults = true;

  bool allows_user_reads = false;
  bool allows_mapping = true;
  std::uint16_t counter_width = 48;
  PageClock page_clock = PageClock::kFull;

  /// A tenth of a read() passes in user space.
  std::chrono::nanoseconds read_cost{1000}, register_cost{10};
  /// If false, reading is free once the group is open, so that counts are those of the work alone.
  bool keeps_costs = false;
};

/// Performance cores 0 and 1 with an IPC of 2, and efficiency cores 2 and 3 with an IPC of 1.
FakeMachine intel_hybrid();
FakeMachine arm_big_little();

/// A temporary folder, removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }
  /// Writes one line, making the folders above it.
  void write(const std::string& file, const std::string& line) const;

 private:
  std::filesystem::path path_;
};

void write_trees(const FakeMachine& machine, const TemporaryFolder& root);

}  // namespace counters::test
