// Bytes over a socket, without ever blocking. Callbacks run from the loop, never from within a
// call, and may destroy the channel.
#pragma once

#include <string>
#include <string_view>

#include "daemon/transport/event_loop.hpp"

namespace counters::service {

class Channel {
 public:
  /// `on_sent` runs whenever bytes that had to wait have left, or proved undeliverable.
  Channel(
      EventLoop& loop, Descriptor socket, Callback on_sent = [] {});

  /// Calls `on_bytes` once, with what has arrived. No bytes means the end of the stream.
  void receive(std::function<void(std::string_view)> on_bytes);
  /// Bytes for a peer that has gone are dropped.
  void send(std::string bytes);
  /// The peer sees the end of the stream, and can still answer.
  void end_sending();

  std::size_t unsent_bytes() const { return unsent_.size() - sent_; }

 private:
  void flush();

  Watch watch_;
  Callback on_sent_;
  std::string unsent_;
  std::size_t sent_ = 0;
};

}  // namespace counters::service
