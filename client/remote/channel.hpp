// Messages of any size in both directions, over ssh's standard input and output. A thread of its
// own sends heartbeats, so that each side notices a dead link even while the other is busy.
#pragma once

#include <google/protobuf/message_lite.h>

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "base/descriptor.hpp"
#include "base/quantities.hpp"
#include "proto/framing.hpp"

namespace counters::client {

/// The line with which a host's stream starts, after whatever its login prints. The version
/// follows.
inline constexpr std::string_view kGreeting = "\ncounterctl-serves ";
/// The argument that starts that side.
inline constexpr char kServeWord[] = "--serve-client";
inline constexpr std::chrono::seconds kUsualSilence{30};

class Channel {
 public:
  /// `received` has been read from `input` already. `on_end` is called on another thread once no
  /// more can be received.
  Channel(Descriptor input, Descriptor output, std::string_view received,
          std::function<void()> on_end = {});
  /// Sends what is queued, unless the link is dead.
  ~Channel();

  /// How long the peer may be silent before the link counts as dead.
  void set_silence(Nanoseconds silence);
  /// Thread-safe. Blocks while much is queued. Returns false if nothing can be sent any more.
  bool send(const google::protobuf::MessageLite& message);
  /// Ends the stream to the peer, once what is queued has been sent.
  void close_output();
  /// False if nothing came within `patience`. Throws a STOPPED Failure once nothing more will, and
  /// another for bytes that are no such message.
  bool receive(google::protobuf::MessageLite& message, Nanoseconds patience);

 private:
  using Clock = std::chrono::steady_clock;

  void move_bytes();
  void take_bytes(std::string_view bytes);
  void read_some();
  void write_some();
  void end_input(const std::string& reason);
  void wake() const;

  Descriptor input_, output_, alarm_;
  std::function<void()> on_end_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Nanoseconds silence_ = kUsualSilence;
  Clock::time_point heard_ = Clock::now(), written_ = heard_;
  FrameReader frames_;
  std::string partial_, outgoing_, end_reason_;
  std::size_t sent_bytes_ = 0, incoming_bytes_ = 0;
  std::deque<std::string> incoming_;
  bool is_closing_ = false, is_ending_ = false;
  std::thread thread_;
};

}  // namespace counters::client
