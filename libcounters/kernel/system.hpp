// The one seam between libcounters and the kernel. It holds no policy.
#pragma once

#include <linux/perf_event.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

namespace counters::detail {

using Nanoseconds = std::chrono::nanoseconds;

struct Usage {
  std::uint64_t minor_faults = 0, major_faults = 0, context_switches = 0;
};

/// Stands in for the CPU's counter registers.
class Registers {
 public:
  virtual ~Registers() = default;
  virtual std::uint64_t counter(std::uint32_t index) noexcept = 0;
  virtual std::uint64_t timer() noexcept = 0;
};

/// Functions that return an integer return minus errno on failure. If `children` is true, usage()
/// and cpu_time() cover the whole process and the children that it has waited for; otherwise they
/// cover the calling thread.
class System {
 public:
  virtual ~System() = default;

  /// Opens an event of `task`, which is 0 for the calling thread.
  virtual int open(const perf_event_attr& attr, int task, int leader) noexcept = 0;
  virtual int set_enabled(int leader, bool enabled) noexcept = 0;
  virtual long read(int leader, std::span<std::uint64_t> words) noexcept = 0;
  virtual void close(int descriptor) noexcept = 0;
  /// Null on failure.
  virtual const perf_event_mmap_page* map(int descriptor) noexcept = 0;
  virtual void unmap(const perf_event_mmap_page* page) noexcept = 0;
  /// A stand-in for the registers, or null to read the CPU's own registers inline.
  virtual Registers* registers() noexcept = 0;

  /// Runs provoke_hardware_events() on the calling thread.
  virtual void provoke_events() noexcept = 0;

  virtual Nanoseconds now() noexcept = 0;
  virtual std::optional<Nanoseconds> cpu_time(bool children) noexcept = 0;
  virtual std::optional<Usage> usage(bool children) noexcept = 0;
  /// Empty if unknown.
  virtual std::vector<int> allowed_cpus() = 0;
  virtual int current_cpu() noexcept = 0;
  /// The directory that holds `sys` and `proc`.
  virtual std::filesystem::path root() const = 0;
};

/// The running kernel. Stateless, and usable until the process ends.
System& linux_system();

}  // namespace counters::detail
