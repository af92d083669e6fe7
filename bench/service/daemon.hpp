// A real countersd on a scratch store, and a client of it.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

#include "base/descriptor.hpp"
#include "proto/framing.hpp"

namespace counters::bench {

class Daemon {
 public:
  Daemon();
  Daemon(const Daemon&) = delete;
  ~Daemon();

  const std::filesystem::path& folder() const { return folder_; }
  /// A number from its /proc/PID/status.
  std::int64_t status(std::string_view field) const;

 private:
  std::filesystem::path folder_;
  pid_t pid_ = 0;
};

class Client {
 public:
  explicit Client(const Daemon& daemon);

  /// The last answer. Throws Failure if that is an error.
  v1::Response ask(const v1::Request& request);

 private:
  Descriptor socket_;
  ResponseReader responses_;
};

/// From protobuf's text format.
v1::Request request_of(const std::string& text);

}  // namespace counters::bench
