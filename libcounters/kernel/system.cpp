#include "libcounters/kernel/system.hpp"

#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>

#include "libcounters/kernel/provocation.hpp"

namespace counters::detail {
namespace {

Nanoseconds to_duration(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
}

Nanoseconds to_duration(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

long or_errno(long result) { return result < 0 ? -errno : result; }

// Makes the read system call inline. libc's read() is a cancellation point, which costs time and
// would unwind through noexcept. syscall() adds a call, and where the kernel clears the return
// predictor, each enclosing call costs a mispredicted return.
long read_directly(long descriptor, void* buffer, std::size_t bytes) noexcept {
#if defined(__x86_64__)
  long result = SYS_read;
  __asm__ __volatile__("syscall"
                       : "+a"(result)
                       : "D"(descriptor), "S"(buffer), "d"(bytes)
                       : "rcx", "r11", "memory");
  return result;
#elif defined(__aarch64__)
  register long x0 __asm__("x0") = descriptor;
  register void* x1 __asm__("x1") = buffer;
  register std::size_t x2 __asm__("x2") = bytes;
  register long x8 __asm__("x8") = SYS_read;
  __asm__ __volatile__("svc #0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");
  return x0;
#else
  return or_errno(syscall(SYS_read, descriptor, buffer, bytes));
#endif
}

class LinuxSystem final : public System {
 public:
  int open(const perf_event_attr& attr, int task, int leader) noexcept override {
    perf_event_attr writable = attr;  // The kernel writes its own size back on E2BIG.
    return static_cast<int>(
        or_errno(syscall(SYS_perf_event_open, &writable, task, -1, leader, PERF_FLAG_FD_CLOEXEC)));
  }

  int set_enabled(int leader, bool enabled) noexcept override {
    return static_cast<int>(
        or_errno(ioctl(leader, enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0)));
  }

  long read(int leader, std::span<std::uint64_t> words) noexcept override {
    return read_directly(leader, words.data(), words.size_bytes());
  }

  void close(int descriptor) noexcept override { ::close(descriptor); }

  const perf_event_mmap_page* map(int descriptor) noexcept override {
    void* page = mmap(nullptr, sysconf(_SC_PAGESIZE), PROT_READ, MAP_SHARED, descriptor, 0);
    return page == MAP_FAILED ? nullptr : static_cast<const perf_event_mmap_page*>(page);
  }

  void unmap(const perf_event_mmap_page* page) noexcept override {
    munmap(const_cast<perf_event_mmap_page*>(page), sysconf(_SC_PAGESIZE));
  }

  Registers* registers() noexcept override { return nullptr; }

  void provoke_events() noexcept override { provoke_hardware_events(); }

  Nanoseconds now() noexcept override {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return to_duration(time);
  }

  std::optional<Nanoseconds> cpu_time(bool children) noexcept override {
    timespec own{};
    rusage waited{};
    if (clock_gettime(children ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID, &own) != 0 ||
        (children && getrusage(RUSAGE_CHILDREN, &waited) != 0)) {
      return std::nullopt;
    }
    return to_duration(own) + to_duration(waited.ru_utime) + to_duration(waited.ru_stime);
  }

  std::optional<Usage> usage(bool children) noexcept override {
    rusage own{};
    rusage waited{};
    if (getrusage(children ? RUSAGE_SELF : RUSAGE_THREAD, &own) != 0 ||
        (children && getrusage(RUSAGE_CHILDREN, &waited) != 0)) {
      return std::nullopt;
    }
    return Usage{.minor_faults = static_cast<std::uint64_t>(own.ru_minflt + waited.ru_minflt),
                 .major_faults = static_cast<std::uint64_t>(own.ru_majflt + waited.ru_majflt),
                 .context_switches = static_cast<std::uint64_t>(
                     own.ru_nvcsw + own.ru_nivcsw + waited.ru_nvcsw + waited.ru_nivcsw)};
  }

  std::vector<int> allowed_cpus() override {
    constexpr int kMaxCpus = 8192;  // The kernel's own limit; one cpu_set_t holds 1024.
    cpu_set_t mask[kMaxCpus / CPU_SETSIZE];
    std::vector<int> cpus;
    if (sched_getaffinity(0, sizeof mask, mask) != 0) return cpus;
    for (int cpu = 0; cpu < kMaxCpus; ++cpu) {
      if (CPU_ISSET_S(cpu, sizeof mask, mask)) cpus.push_back(cpu);
    }
    return cpus;
  }

  int current_cpu() noexcept override { return sched_getcpu(); }

  std::filesystem::path root() const override { return "/"; }
};

}  // namespace

System& linux_system() {
  // Never destroyed: groups may live in static objects, and regions are reported at exit.
  static System* const system = new LinuxSystem;
  return *system;
}

}  // namespace counters::detail
