// Messages on a stream: each behind its length as a varint. Large responses travel in parts.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "counters/v1/service.pb.h"

namespace counters {

inline constexpr std::size_t kMaxFrameBytes = std::size_t{1} << 20;
inline constexpr std::size_t kPartBytes = kMaxFrameBytes - 64;  ///< Room for the tags and lengths.

/// Throws Failure if `message` is larger than a frame.
std::string frame(const google::protobuf::MessageLite& message);

/// The frames of the `result` requests that carry `run`.
std::string frame_result(const v1::Run& run);

/// The frames of a serialised Response of any size.
std::string frame_response(std::string_view response);

/// A serialised Response that holds `run`, a serialised Run, made without parsing it.
std::string wrap_run(std::string_view run);

/// Cuts a stream of bytes into frames.
class FrameReader {
 public:
  void feed(std::string_view bytes);
  /// The next whole frame, if it has arrived. Throws Failure as soon as a length is too large.
  std::optional<std::string> next();
  bool has_unread_bytes() const { return position_ < buffer_.size(); }

 private:
  std::string buffer_;
  std::size_t position_ = 0;
};

/// Cuts a stream of bytes into responses, and joins their parts.
class ResponseReader {
 public:
  void feed(std::string_view bytes) { frames_.feed(bytes); }
  /// Throws Failure for bytes that are no response.
  std::optional<v1::Response> next();
  std::size_t pending_bytes() const { return parts_.size(); }

 private:
  FrameReader frames_;
  std::string parts_;
};

/// Blocks until all is sent. False if the peer has gone; never raises SIGPIPE.
bool send_all(int socket, std::string_view bytes);
/// Blocks until some bytes arrive. Empty if the peer has gone.
std::string receive_some(int socket);

}  // namespace counters
