#include "daemon/transport/channel.hpp"

#include <sys/socket.h>

#include <cerrno>

namespace counters::service {

Channel::Channel(EventLoop& loop, Descriptor socket, Callback on_sent)
    : watch_(loop, std::move(socket)), on_sent_(std::move(on_sent)) {}

void Channel::receive(std::function<void(std::string_view)> on_bytes) {
  watch_.when_readable([this, on_bytes = std::move(on_bytes)] {
    char buffer[1 << 16];
    const ssize_t received = recv(watch_.descriptor(), buffer, sizeof buffer, 0);
    if (received < 0 && (errno == EAGAIN || errno == EINTR)) return receive(on_bytes);
    on_bytes({buffer, static_cast<std::size_t>(std::max<ssize_t>(received, 0))});
  });
}

void Channel::send(std::string bytes) {
  if (unsent_bytes() > 0) {
    unsent_ += bytes;
    return;
  }
  unsent_ = std::move(bytes);
  flush();
}

void Channel::end_sending() { shutdown(watch_.descriptor(), SHUT_WR); }

void Channel::flush() {
  const ssize_t sent =
      ::send(watch_.descriptor(), unsent_.data() + sent_, unsent_bytes(), MSG_NOSIGNAL);
  if (sent > 0) sent_ += sent;
  if (unsent_bytes() == 0 || (sent < 0 && errno != EAGAIN && errno != EINTR)) {
    std::string().swap(unsent_);
    sent_ = 0;
    return;
  }
  watch_.when_writable([this] {
    flush();
    const Callback on_sent = on_sent_;  // A copy, since the call may destroy this channel.
    on_sent();
  });
}

}  // namespace counters::service
