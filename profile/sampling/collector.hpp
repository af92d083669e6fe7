// Empties the rings while a program runs, and hands their records on in the order of their times.
// One thread only copies, so that no sample is lost while the other opens a large file.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <span>
#include <thread>

#include "profile/sampling/ring.hpp"

namespace counters::profile {

class Collector {
 public:
  using Consume = std::function<void(const Record&)>;

  /// Both threads run on `cpus`. The consuming one calls `prepare` first.
  Collector(std::span<Ring> rings, const std::vector<int>& cpus, Consume consume,
            const std::function<void()>& prepare = {});
  ~Collector();

  /// Returns once all that the rings hold is consumed. Rethrows what consuming threw.
  void finish();

 private:
  void copy_records();
  void hand_over(std::vector<Record> batch);
  void consume_batches();
  void stop();

  std::span<Ring> rings_;
  Consume consume_;
  std::pair<Descriptor, Descriptor> ends_ =
      socket_pair();  ///< Closing the second ends the copying.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::vector<Record>> batches_;  ///< An empty one is the last.
  std::size_t queued_bytes_ = 0;
  std::exception_ptr failure_;
  std::thread copier_, consumer_;
};

}  // namespace counters::profile
