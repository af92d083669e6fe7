// On the host of --on, all that counterctl would print or write goes to the client instead.
#pragma once

#include <functional>
#include <optional>

#include "counters/remote/remote.pb.h"

namespace counters::client {

struct Relay {
  std::function<void(const remote::Report&)> send;  ///< Thread-safe.
  bool returns_runs = false;
};

/// Empty unless this process serves a client.
inline std::optional<Relay>& relay() {
  static std::optional<Relay> only;
  return only;
}

}  // namespace counters::client
