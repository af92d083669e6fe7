// A perf event group without libcounters: the yardstick of both benchmarks.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>
#include <vector>

namespace overhead {

/// Counts the calling thread from its construction on.
class BareGroup {
 public:
  /// Throws std::system_error if the kernel refuses an event.
  BareGroup(std::uint32_t type, const std::vector<std::uint64_t>& configs, bool with_kernel);

  /// One system call for all members and both times. False if it failed.
  bool read() noexcept {
    return syscall(SYS_read, members_.front().number, words_.data(), words_.size() * 8) > 0;
  }
  std::uint64_t leader_value() const noexcept { return words_[3]; }
  /// Whether the group has had its counters all the time, as of the last read.
  bool always_ran() const noexcept { return words_[1] == words_[2]; }

 private:
  struct Descriptor {
    explicit Descriptor(int opened) : number(opened) {}
    Descriptor(Descriptor&& other) noexcept : number(other.number) { other.number = -1; }
    ~Descriptor() {
      if (number >= 0) close(number);
    }
    int number;
  };

  std::vector<Descriptor> members_;
  std::vector<std::uint64_t> words_;
};

}  // namespace overhead
