// The order of cases within each round.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

namespace counters::analysis {

/// Orders come in shuffled blocks of at least 8: the rotations of a random order and their
/// reverses. So each case takes each place, and precedes each other case, equally often, and yet no
/// rhythm of the machine can line up with one of them.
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
