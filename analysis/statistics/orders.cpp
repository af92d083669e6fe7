#include "analysis/statistics/orders.hpp"

#include <algorithm>
#include <numeric>

namespace counters::analysis {

std::vector<std::size_t> BalancedOrders::next() {
  constexpr std::size_t kSmallestBlock = 8;
  if (block_.empty()) {
    std::vector<std::size_t> order(cases_);
    std::iota(order.begin(), order.end(), 0);
    while (block_.size() < kSmallestBlock) {
      std::ranges::shuffle(order, random_);
      for (std::size_t turn = 0; turn < cases_; ++turn) {
        std::rotate(order.begin(), order.begin() + 1, order.end());
        block_.push_back(order);
        block_.emplace_back(order.rbegin(), order.rend());
      }
    }
    std::ranges::shuffle(block_, random_);
  }
  std::vector<std::size_t> order = std::move(block_.back());
  block_.pop_back();
  return order;
}

}  // namespace counters::analysis
