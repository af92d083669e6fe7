// How many rounds a schedule allows, and the order of the cases within each.
#pragma once

#include "analysis/statistics/orders.hpp"
#include "engine/sampling/executor.hpp"

namespace counters::engine {

class Pace {
 public:
  /// The budget runs from here. At least `fewest` rounds are planned, however small the budget.
  /// `schedule` must outlive this.
  Pace(const Schedule& schedule, std::size_t cases, std::uint32_t fewest)
      : schedule_(schedule), fewest_(fewest), orders_(cases, schedule.seed) {}

  std::vector<std::size_t> next_order() { return orders_.next(); }

  /// 1 or more once `rounds` are all that is planned.
  double share_done(double rounds) const {
    if (schedule_.repeat) return rounds / *schedule_.repeat;
    const std::chrono::duration<double> elapsed = Clock::now() - began_;
    const double of_budget = schedule_.budget.count() > 0 ? elapsed / schedule_.budget : 1;
    return std::min(rounds / fewest_, std::max(of_budget, rounds / schedule_.most_rounds));
  }

  void set_fewest(std::uint32_t fewest) { fewest_ = fewest; }

  /// Calls `work`, whose time does not count against the budget.
  void outside_budget(const auto& work) {
    const Clock::time_point before = Clock::now();
    work();
    began_ += Clock::now() - before;
  }

 private:
  using Clock = std::chrono::steady_clock;

  const Schedule& schedule_;
  std::uint32_t fewest_;
  analysis::BalancedOrders orders_;
  Clock::time_point began_ = Clock::now();
};

}  // namespace counters::engine
