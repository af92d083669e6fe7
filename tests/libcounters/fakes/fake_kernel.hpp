// A simulated kernel and CPU behind libcounters' seam. Time passes only when a test says so, which
// makes every count known in advance.
#pragma once

#include <functional>
#include <list>
#include <string_view>

#include "counters/counters.hpp"
#include "fake_machine.hpp"
#include "libcounters/kernel/system.hpp"

namespace counters::test {

using detail::Nanoseconds;

class FakeKernel final : public detail::System, public detail::Registers {
 public:
  /// Groups that do not fit together take turns this often.
  static constexpr Nanoseconds kTick = std::chrono::milliseconds(1);
  /// A raw code that no PMU accepts.
  static constexpr std::uint64_t kBadCode = 0xbad;

  explicit FakeKernel(FakeMachine description = {});

  /// The kernel must outlive the group.
  Group open_group(std::string_view events, Flags flags = Flags::kNone);
  void make_reading_free();

  // What the thread does.
  void run(Nanoseconds time, Scope mode = Scope::kUser);
  void fault(std::uint64_t pages, Scope mode = Scope::kUser);
  /// Makes a rare or exotic event happen.
  void cause(FakeEvent event, std::uint64_t times);
  /// One context switch.
  void sleep(Nanoseconds time);
  void migrate(int cpu);
  /// Enables the groups that wait for an exec. There is one task, whichever was named.
  void exec();
  /// What prctl(PR_TASK_PERF_EVENTS_DISABLE) does.
  void disable_all();
  /// Moves the events to other counters and rewrites their pages, as a preemption does.
  void reschedule();

  FakeMachine machine;
  TemporaryFolder tree;
  /// Runs inside each register read, before the register is sampled.
  std::function<void()> on_register_read;
  /// The next `failing_reads` reads return `failed_read` in place of their size.
  int failing_reads = 0;
  long failed_read = 0;
  bool has_usage = true;

  int reads = 0, register_reads = 0, mapped_pages = 0, provocations = 0;
  /// Register reads that a real CPU would answer with a signal.
  int forbidden_register_reads = 0;
  /// The attributes of the events that are open, oldest first.
  std::vector<perf_event_attr> open_events() const;

  int open(const perf_event_attr& attr, int task, int leader) noexcept override;
  int set_enabled(int leader, bool enabled) noexcept override;
  long read(int leader, std::span<std::uint64_t> words) noexcept override;
  void close(int descriptor) noexcept override;
  const perf_event_mmap_page* map(int descriptor) noexcept override;
  void unmap(const perf_event_mmap_page*) noexcept override { --mapped_pages; }
  Registers* registers() noexcept override { return this; }
  void provoke_events() noexcept override;
  Nanoseconds now() noexcept override { return wall_; }
  std::optional<Nanoseconds> cpu_time(bool children) noexcept override;
  std::optional<detail::Usage> usage(bool children) noexcept override;
  std::vector<int> allowed_cpus() override { return machine.allowed_cpus; }
  int current_cpu() noexcept override { return cpu_; }
  std::filesystem::path root() const override { return tree.path(); }
  std::uint64_t counter(std::uint32_t number) noexcept override;
  std::uint64_t timer() noexcept override;

 private:
  struct Event {
    int descriptor;
    perf_event_attr attr;
    std::uint64_t per_ns;
    std::uint64_t count = 0;
    perf_event_mmap_page page{};
    bool was_read = false;  ///< Since it was last put on a counter.
  };
  struct EventGroup {
    const FakePmu* pmu;  ///< Null for software events and those of the msr PMU.
    std::list<Event> events;
    bool is_enabled = false, is_running = false;
    std::uint64_t enabled_ns = 0, running_ns = 0;
  };

  int check_permission(const perf_event_attr& attr) const;
  const FakePmu* find_pmu(const perf_event_attr& attr) const;
  std::uint64_t rate_of(const perf_event_attr& attr, const FakePmu* pmu) const;
  bool fits(const perf_event_attr& attr, const EventGroup& group) const;
  int counters_of(const EventGroup& group) const;
  bool is_topdown(const perf_event_attr& attr, const FakePmu* pmu) const;
  EventGroup& group_of(int descriptor);
  void advance(std::uint64_t ns, Scope mode);
  void count_software(std::uint64_t config, std::uint64_t count, Scope mode);
  void publish(const EventGroup& group, Event& event, std::uint32_t slot);

  std::list<EventGroup> groups_;  ///< In the order in which they are offered counters.
  int next_descriptor_ = 3, open_descriptors_ = 0;
  int cpu_;
  std::uint32_t schedules_ = 0;
  Nanoseconds wall_ = std::chrono::hours(1), cpu_time_{}, until_tick_ = kTick;
  detail::Usage usage_;
};

/// Counts `time` in user space.
inline Reading measure(FakeKernel& kernel, Group& group, Nanoseconds time) {
  return group.measure([&] { kernel.run(time); });
}

inline Reading measure(FakeKernel& kernel, std::string_view events, Nanoseconds time,
                       Flags flags = Flags::kNone) {
  Group group = kernel.open_group(events, flags);
  return measure(kernel, group, time);
}

}  // namespace counters::test
