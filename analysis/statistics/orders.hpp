// The order of cases within each round.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace counters::analysis {

/// Generates orders in shuffled blocks of at least 8: the rotations of a random order, and their
/// reverses. Within a block each case takes each position, and precedes each other case, equally
/// often. The shuffling keeps a periodic disturbance of the machine from always hitting one case.
class BalancedOrders {
 public:
  BalancedOrders(std::size_t cases, std::uint64_t seed) : cases_(cases), random_(seed) {}

  std::vector<std::size_t> next();

 private:
  std::size_t cases_;
  std::mt19937_64 random_;
  std::vector<std::vector<std::size_t>> block_;
};

}  // namespace counters::analysis
