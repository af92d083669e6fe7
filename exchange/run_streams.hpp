// Runs go into and out of files one at a time, so that they need not all be in memory.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "counters/v1/run.pb.h"

namespace counters::exchange {

inline constexpr std::size_t kLargestFileBytes = std::size_t{256} << 20;

using RunSink = std::function<void(v1::Run)>;

/// Makes the text of a file from runs that come one at a time.
class RunWriter {
 public:
  virtual ~RunWriter() = default;
  virtual void write(v1::Run run) = 0;
  /// Returns the whole text. The writer must not be used afterwards.
  virtual std::string finish() = 0;
};

}  // namespace counters::exchange
