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
  const Failure::OfCommand* details = failure != nullptr ? failure->of_command() : nullptr;
  // The message of a command's failure has several lines, each of them printable already.
  error.set_message(details != nullptr ? exception.what() : printable(exception.what()));
  if (details != nullptr) {
    error.set_cause(details->cause);
    error.set_output(details->output);
  }
  return error;
}

inline Failure to_failure(const v1::Error& error) {
  Failure failure(static_cast<Failure::Code>(error.code()), "{}", error.message());
  if (!error.has_cause()) return failure;
  return std::move(failure).with({error.cause(), error.output()});
}

/// The message without what it quotes of a command's output.
inline const std::string& cause_of(const v1::Error& error) {
  return error.has_cause() ? error.cause() : error.message();
}

}  // namespace counters
