#include "proto/framing.hpp"

#include <google/protobuf/io/coded_stream.h>
#include <sys/socket.h>

#include "base/failure.hpp"

namespace counters {
namespace {

constexpr std::size_t kMaxVarintBytes = 10;

void append_with_length(std::string_view bytes, std::string& out) {
  std::uint8_t length[kMaxVarintBytes];
  out.append(length,
             google::protobuf::io::CodedOutputStream::WriteVarint64ToArray(bytes.size(), length));
  out.append(bytes);
}

[[noreturn]] void refuse_size(std::uint64_t bytes) {
  throw Failure(Failure::kInvalid, "a frame of {} bytes is past the limit of {}", bytes,
                kMaxFrameBytes);
}

v1::Response parse_response(const std::string& bytes) {
  v1::Response response;
  if (!response.ParseFromString(bytes)) {
    throw Failure(Failure::kInternal,
                  "the peer sent bytes that are no counters.v1.Response; if you asked for a stored "
                  "run, it is damaged, and counterctl delete removes it");
  }
  return response;
}

template <typename Carrier>
std::string frame_parts(std::string_view bytes, v1::Part* (Carrier::*part)()) {
  std::string frames;
  for (std::size_t at = 0; at == 0 || at < bytes.size(); at += kPartBytes) {
    Carrier carrier;
    (carrier.*part)()->set_data(std::string(bytes.substr(at, kPartBytes)));
    (carrier.*part)()->set_last(at + kPartBytes >= bytes.size());
    frames += frame(carrier);
  }
  return frames;
}

}  // namespace

std::string frame(const google::protobuf::MessageLite& message) {
  const std::string bytes = message.SerializeAsString();
  if (bytes.size() > kMaxFrameBytes) refuse_size(bytes.size());
  std::string framed;
  append_with_length(bytes, framed);
  return framed;
}

std::string frame_result(const v1::Run& run) {
  return frame_parts(run.SerializeAsString(), &v1::Request::mutable_result);
}

std::string frame_response(std::string_view response) {
  if (response.size() > kMaxFrameBytes) return frame_parts(response, &v1::Response::mutable_part);
  std::string framed;
  append_with_length(response, framed);
  return framed;
}

std::string wrap_run(std::string_view run) {
  constexpr int kLengthDelimited = 2;
  std::string response(1, v1::Response::kRunFieldNumber << 3 | kLengthDelimited);
  append_with_length(run, response);
  return response;
}

void FrameReader::feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(position_, 0));
  buffer_.append(bytes);
}

std::optional<std::string> FrameReader::next() {
  const std::string_view unread = std::string_view(buffer_).substr(position_);
  google::protobuf::io::CodedInputStream input(
      reinterpret_cast<const std::uint8_t*>(unread.data()),
      static_cast<int>(std::min(unread.size(), kMaxVarintBytes)));
  std::uint64_t length = 0;
  if (!input.ReadVarint64(&length)) {
    if (unread.size() < kMaxVarintBytes) return std::nullopt;
    throw Failure(Failure::kInvalid, "a frame does not start with its length as a varint");
  }
  if (length > kMaxFrameBytes) refuse_size(length);
  const std::size_t header = input.CurrentPosition();
  if (unread.size() - header < length) return std::nullopt;
  std::string bytes(unread.substr(header, length));
  position_ += header + length;
  if (position_ == buffer_.size()) {
    std::string().swap(buffer_);  // An idle connection keeps no memory.
    position_ = 0;
  }
  return bytes;
}

std::optional<v1::Response> ResponseReader::next() {
  while (const std::optional<std::string> bytes = frames_.next()) {
    v1::Response response = parse_response(*bytes);
    if (!response.has_part()) return response;
    parts_ += response.part().data();
    if (response.part().last()) return parse_response(std::exchange(parts_, {}));
  }
  return std::nullopt;
}

bool send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) bytes.remove_prefix(sent);
  }
  return true;
}

std::string receive_some(int socket) {
  char buffer[1 << 16];
  const ssize_t received = TEMP_FAILURE_RETRY(recv(socket, buffer, sizeof buffer, 0));
  return {buffer, static_cast<std::size_t>(std::max<ssize_t>(received, 0))};
}

}  // namespace counters
