// The one exception type of libcounters.
#pragma once

#include <stdexcept>
#include <string>

#include "counters/export.h"

namespace counters {

enum class ErrorCode {
  kUnknownEvent = 1,
  kInvalidArgument = 2,
  kSystem = 3,
};

/// A mistake in the caller's request. An event that this machine cannot count is not an error: it
/// has a reason in place of a value.
class COUNTERS_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message);
  Error(const Error&) = default;
  ~Error() override;
  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace counters
