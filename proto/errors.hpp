// Between a Failure and the protocol's Error.
#pragma once

#include "base/failure.hpp"
#include "counters/v1/run.pb.h"

namespace counters {

static_assert(int{Failure::kInvalid} == v1::Error::INVALID &&
              int{Failure::kInternal} == v1::Error::Code_MAX);

/// Anything but a Failure is INTERNAL.
inline v1::Error to_error(const std::exception& exception) {
  const auto* failure = dynamic_cast<const Failure*>(&exception);
  v1::Error error;
  error.set_code(
      static_cast<v1::Error::Code>(failure != nullptr ? failure->code() : Failure::kInternal));
  error.set_message(printable(exception.what()));
  return error;
}

inline Failure to_failure(const v1::Error& error) {
  return {static_cast<Failure::Code>(error.code()), "{}", error.message()};
}

}  // namespace counters
