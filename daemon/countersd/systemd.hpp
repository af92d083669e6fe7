// What countersd does under systemd. Without it, each of these does nothing.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "daemon/service.hpp"

namespace counters::service {

/// Logs to the journal if standard error is connected to it, and otherwise to standard error.
std::shared_ptr<spdlog::logger> make_logger();

struct ActivatedSocket {
  Descriptor listener;
  std::string path;
};

/// Throws Failure if systemd passed anything but one listening Unix stream socket.
std::optional<ActivatedSocket> take_activated_socket();

/// Reports readiness, and feeds the watchdog from the service's loop.
void announce_ready(Service& service);
void announce_stopping();

}  // namespace counters::service
