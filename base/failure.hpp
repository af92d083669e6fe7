// The one exception of the programs. Its code travels to the client and picks the exit status.
#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>

#include "base/text.hpp"

namespace counters {

class Failure : public std::runtime_error {
 public:
  /// Named and numbered as the protocol's Error.Code, which says what each means.
  enum Code : int {
    kInvalid = 1,
    kNotFound,
    kBusy,
    kStore,
    kWorkload,
    kTimeout,
    kUnsteady,
    kStopped,
    kInternal
  };

  template <typename... Args>
  Failure(Code code, fmt::format_string<Args...> format, Args&&... args)
      : runtime_error(fmt::format(format, std::forward<Args>(args)...)), code_(code) {}

  Code code() const { return code_; }

 private:
  Code code_;
};

inline std::string errno_text(int error = errno) {
  return std::generic_category().message(error) +
         (error == EMFILE ? " (descriptors ran out; raise ulimit -n)" : "");
}

}  // namespace counters
