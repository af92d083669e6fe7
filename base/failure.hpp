// The one exception of the programs. Its code travels to the client and picks the exit status.
#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

#include "counters/v1/run.pb.h"
#include "proto/text.hpp"

namespace counters {

class Failure : public std::runtime_error {
 public:
  template <typename... Args>
  Failure(v1::Error::Code code, fmt::format_string<Args...> format, Args&&... args)
      : runtime_error(fmt::format(format, std::forward<Args>(args)...)), code_(code) {}
  explicit Failure(const v1::Error& error) : runtime_error(error.message()), code_(error.code()) {}

  v1::Error::Code code() const { return code_; }

 private:
  v1::Error::Code code_;
};

/// Anything but a Failure is INTERNAL.
inline v1::Error to_error(const std::exception& exception) {
  const auto* failure = dynamic_cast<const Failure*>(&exception);
  v1::Error error;
  error.set_code(failure != nullptr ? failure->code() : v1::Error::INTERNAL);
  error.set_message(printable(exception.what()));
  return error;
}

inline std::string errno_text(int error = errno) {
  return std::generic_category().message(error) +
         (error == EMFILE ? " (descriptors ran out; raise ulimit -n)" : "");
}

}  // namespace counters
