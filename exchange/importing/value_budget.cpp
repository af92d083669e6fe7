#include "exchange/importing/value_budget.hpp"

#include <algorithm>

#include "exchange/importing/lines.hpp"

namespace counters::exchange {
namespace {

constexpr std::size_t kMostValues = 5'000'000;

// The memory allowed for Sample messages. The output of Google Benchmark and of `go test -benchmem`
// is verbose enough to stay within it at any file size, so their samples keep their iteration
// counts.
constexpr std::size_t kSampleBytesPerFileByte = 7;
constexpr std::size_t kLeastSampleBytes = std::size_t{32} << 20;

// What protobuf allocates for a Sample, and for each entry of its map.
constexpr std::size_t kBytesPerSample = 320;
constexpr std::size_t kBytesPerValue = 64;

}  // namespace

ValueBudget::ValueBudget(std::size_t file_bytes)
    : sample_bytes_left_(std::max(kSampleBytesPerFileByte * file_bytes, kLeastSampleBytes)) {}

void ValueBudget::spend(std::size_t values, std::size_t line) {
  spent_ += values;
  if (spent_ <= kMostValues) return;
  throw Malformed(line, "the file is past the limit of {} values; split it", kMostValues);
}

bool ValueBudget::reserve_samples(std::size_t samples, std::size_t values) {
  const std::size_t bytes = samples * kBytesPerSample + values * kBytesPerValue;
  if (bytes > sample_bytes_left_) return false;
  sample_bytes_left_ -= bytes;
  return true;
}

}  // namespace counters::exchange
