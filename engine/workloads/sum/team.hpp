// Pinned threads that measure a piece of work together, each with its own counter group.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "base/quantities.hpp"
#include "counters/group.hpp"
#include "engine/metrics/span_figures.hpp"

namespace counters::engine {

/// Between spans the threads spin, so that their cores keep their speed.
class Team {
 public:
  using Task = std::function<void(std::size_t member)>;

  struct Span {
    SpanTotals totals;
    v1::Evidence evidence;
  };

  /// The calling thread becomes member 0. Throws Failure if a thread cannot be pinned.
  Team(const std::vector<int>& cpus, const std::string& events);
  ~Team();

  std::size_t size() const;
  const std::vector<EventRole>& roles() const { return roles_; }
  /// The time that it takes to start and stop a counter group.
  Nanoseconds span_cost() const { return span_cost_; }
  bool multiplexes() const { return multiplexes_; }

  /// Runs `task` on every member at once, and rethrows what any of them threw.
  void run(const Task& task);
  /// Every member runs `lead_in` unmeasured, and then all start `work` together, which is measured.
  /// Neither task may throw.
  Span measure(const Task& lead_in, const Task& work);
  /// A barrier for use within a task: waits until every member has called it.
  void meet();

 private:
  struct Member;

  void serve(std::size_t member);
  void attempt(std::size_t member);
  void try_counting();
  void measure_member(std::size_t index, const Task& lead_in, const Task& work);

  std::vector<Member> members_;
  std::vector<std::thread> threads_;
  const Task* task_ = nullptr;
  std::atomic<std::size_t> arrived_ = 0, generation_ = 0;
  std::vector<EventRole> roles_;
  Nanoseconds span_cost_{};
  bool multiplexes_ = false;
};

}  // namespace counters::engine
