// A buffer on one CPU, which the kernel writes the records of any number of events to.
#pragma once

#include <linux/perf_event.h>

#include <optional>
#include <vector>

#include "base/descriptor.hpp"
#include "profile/tracking/record.hpp"

namespace counters::profile {

struct Losses {
  std::uint64_t records = 0, throttles = 0;
};

/// A disabled software event with the clock and the layout of records that a Ring reads.
perf_event_attr ring_attributes(std::uint64_t software_event);

/// Empty, with errno set, if the kernel refuses.
Descriptor open_event(perf_event_attr attributes, pid_t thread, int cpu);

class Ring {
 public:
  /// `bytes` is a power of two. Its samples are of waits if `holds_waits`. Empty, with errno set,
  /// if the kernel refuses. The calling thread must outlive the ring.
  static std::optional<Ring> open(int cpu, std::size_t bytes, bool holds_waits);

  int cpu() const { return cpu_; }
  bool holds_waits() const { return holds_waits_; }
  /// It can be read when a quarter of the ring is used.
  int descriptor() const { return event_.get(); }
  /// Appends what has arrived, and frees its room.
  void drain(std::vector<Record>& records);
  /// Those that records have told of since the last call.
  Losses take_losses() { return std::exchange(losses_, {}); }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(char* start) const;
  };
  class Bytes;

  Ring() = default;
  void decode(const Bytes& bytes, std::vector<Record>& records);

  int cpu_ = 0;
  bool holds_waits_ = false;
  Descriptor event_;
  std::unique_ptr<char, Unmap> memory_{nullptr, Unmap{0}};
  Losses losses_;
};

}  // namespace counters::profile
