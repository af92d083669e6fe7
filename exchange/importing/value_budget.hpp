// Bounds the memory that one file can ask for, which its size alone does not.
#pragma once

#include <cstddef>

namespace counters::exchange {

class ValueBudget {
 public:
  explicit ValueBudget(std::size_t file_bytes = 0);

  /// Throws Malformed for `line` once the file has too many values.
  void spend(std::size_t values, std::size_t line);
  /// Whether the file still has room for that many Sample messages, which it then takes. A Sample
  /// is up to 100 times the size of its text.
  bool reserve_samples(std::size_t samples, std::size_t values);

 private:
  std::size_t spent_ = 0;
  std::size_t sample_bytes_left_;
};

}  // namespace counters::exchange
