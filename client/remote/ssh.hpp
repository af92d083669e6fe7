// Starts counterctl on another host, through the user's own ssh.
#pragma once

#include <sys/types.h>

#include <string>

#include "base/descriptor.hpp"

namespace counters::client {

class Ssh {
 public:
  /// The command that ssh is given is always the same, so the remote shell reads nothing of the
  /// user's. Throws Failure if ssh cannot be started.
  explicit Ssh(std::string host);
  Ssh(const Ssh&) = delete;
  ~Ssh() { end(); }

  const std::string& host() const { return host_; }
  /// Waits until counterctl answers there, and returns what came after its greeting. Throws a
  /// Failure with the remedy if it does not, or is of another version.
  std::string await_greeting();
  /// ssh's standard input and output. Call it once, after the greeting.
  Descriptor take_stream() { return std::move(stream_); }

  /// Ends ssh if it does not end by itself soon. Returns the last line of its errors, if any.
  std::string end();

 private:
  std::string take_errors();
  [[noreturn]] void report_no_answer();

  std::string host_;
  Descriptor stream_, errors_;
  off_t shown_errors_ = 0;
  pid_t pid_ = 0;
  int status_ = 0;
};

}  // namespace counters::client
