// The one exception type of the programs. Its code is sent to the client and sets the exit status.
#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <memory>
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

  /// What a command that ended badly leaves besides the message, which quotes its last lines.
  struct OfCommand {
    std::string cause;   ///< The start of the message, before that quotation.
    std::string output;  ///< The end of its standard error, as it was written.
  };
  Failure with(OfCommand details) && {
    of_command_ = std::make_shared<const OfCommand>(std::move(details));
    return std::move(*this);
  }

  Code code() const { return code_; }
  /// Null for any other failure.
  const OfCommand* of_command() const { return of_command_.get(); }

 private:
  Code code_;
  std::shared_ptr<const OfCommand> of_command_;  ///< Shared, so that copying cannot throw.
};

inline std::string errno_text(int error = errno) {
  return std::generic_category().message(error) +
         (error == EMFILE ? " (descriptors ran out; raise ulimit -n)" : "");
}

}  // namespace counters
