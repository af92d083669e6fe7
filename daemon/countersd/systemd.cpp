#include "daemon/countersd/systemd.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/sinks/systemd_sink.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/failure.hpp"

namespace counters::service {
namespace {

/// $JOURNAL_STREAM alone proves nothing: a terminal that systemd started passes it on to its shell.
bool logs_to_journal() {
  const char* stream = getenv("JOURNAL_STREAM");
  struct stat status {};
  return stream != nullptr && fstat(STDERR_FILENO, &status) == 0 &&
         fmt::format("{}:{}", status.st_dev, status.st_ino) == stream;
}

}  // namespace

std::shared_ptr<spdlog::logger> make_logger() {
  if (logs_to_journal()) {
    return std::make_shared<spdlog::logger>("countersd",
                                            std::make_shared<spdlog::sinks::systemd_sink_st>());
  }
  auto logger = std::make_shared<spdlog::logger>("countersd",
                                                 std::make_shared<spdlog::sinks::stderr_sink_st>());
  logger->set_pattern("%Y-%m-%d %H:%M:%S.%e %l: %v");
  return logger;
}

std::optional<ActivatedSocket> take_activated_socket() {
  const int count = sd_listen_fds(1);
  if (count <= 0) return std::nullopt;
  if (count > 1 || sd_is_socket_unix(SD_LISTEN_FDS_START, SOCK_STREAM, 1, nullptr, 0) <= 0) {
    throw Failure(Failure::kInvalid,
                  "the socket unit must pass one Unix stream socket: ListenStream=PATH, Accept=no");
  }
  sockaddr_un address{};
  socklen_t size = sizeof address - 1;
  getsockname(SD_LISTEN_FDS_START, reinterpret_cast<sockaddr*>(&address), &size);
  return ActivatedSocket{Descriptor(SD_LISTEN_FDS_START), address.sun_path};
}

void announce_ready(Service& service) {
  std::uint64_t limit_us = 0;
  if (sd_watchdog_enabled(0, &limit_us) > 0) {
    service.every(std::chrono::microseconds(limit_us / 2), [] { sd_notify(0, "WATCHDOG=1"); });
  }
  sd_notify(0, "READY=1");
}

void announce_stopping() { sd_notify(0, "STOPPING=1"); }

}  // namespace counters::service
