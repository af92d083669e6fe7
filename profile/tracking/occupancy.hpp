// Divides wall time by what a command's threads do. While no thread is on a CPU, the time is shared
// equally among those that wait for one, or else among those that sleep.
#pragma once

#include <array>
#include <cstdint>

namespace counters::profile {

enum class Activity { kRunning, kReady, kAsleep };

class Occupancy {
 public:
  /// The time that one thread spends in one activity.
  struct Stay {
    Activity activity = Activity::kRunning;
    std::uint64_t since = 0;
    double shared_before = 0;
  };
  struct Length {
    double elapsed = 0;
    double idle = 0;  ///< The thread's part of the time in which no thread ran.
  };

  /// An earlier time than the last is ignored.
  void advance_to(std::uint64_t time);
  Stay begin(Activity activity);
  Length end(const Stay& stay);

  /// The CPU time beyond that of one thread at a time.
  double overlap() const { return overlap_; }

 private:
  struct Crowd {
    int threads = 0;
    double shared = 0;  ///< What one thread would have got by staying all along.
  };
  Crowd& crowd_of(Activity activity) { return crowds_.at(static_cast<std::size_t>(activity)); }

  std::array<Crowd, 3> crowds_;
  std::uint64_t now_ = 0;
  double overlap_ = 0;
};

}  // namespace counters::profile
