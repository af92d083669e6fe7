// Limits the memory that importing one file can take. A limit on the file's size is not enough.
#pragma once

#include <cstddef>

namespace counters::exchange {

class ValueBudget {
 public:
  explicit ValueBudget(std::size_t file_bytes = 0);

  /// Throws Malformed for `line` once the file has too many values.
  void spend(std::size_t values, std::size_t line);
  /// Reserves memory for that many Sample messages, or returns false if the budget has no room. A
  /// Sample takes up to 100 times as much memory as its text.
  bool reserve_samples(std::size_t samples, std::size_t values);

 private:
  std::size_t spent_ = 0;
  std::size_t sample_bytes_left_;
};

}  // namespace counters::exchange
