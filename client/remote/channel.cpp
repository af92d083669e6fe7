// A message travels as Parts, each in a frame. A Part without data that is not the last is a
// heartbeat.
#include "client/remote/channel.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "base/failure.hpp"
#include "client/connection/interruption.hpp"

namespace counters::client {
namespace {

constexpr std::size_t kLargestMessage = 256 << 20;
constexpr std::size_t kMostQueued = 4 << 20;
constexpr std::size_t kBytesPerMessage = 32;  // So that empty messages fill the queue too.
constexpr int kBeatsPerSilence = 6;

}  // namespace

Channel::Channel(Descriptor input, Descriptor output, std::string_view received,
                 std::function<void()> on_end)
    : input_(std::move(input)),
      output_(std::move(output)),
      alarm_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      on_end_(std::move(on_end)) {
  for (const int each : {input_.get(), output_.get()})
    fcntl(each, F_SETFL, fcntl(each, F_GETFL) | O_NONBLOCK);
  take_bytes(received);
  thread_ = std::thread([this] {
    leave_signals_to_main_thread();
    move_bytes();
  });
}

Channel::~Channel() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = is_ending_ = true;
  }
  wake();
  thread_.join();
}

void Channel::wake() const { eventfd_write(alarm_.get(), 1); }

void Channel::set_silence(Nanoseconds silence) {
  const std::lock_guard lock(mutex_);
  silence_ = silence;
  wake();
}

bool Channel::send(const google::protobuf::MessageLite& message) {
  const std::string bytes = message.SerializeAsString();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return outgoing_.size() - sent_bytes_ < kMostQueued || !output_; });
  if (!output_ || is_closing_) return false;
  if (outgoing_.empty()) written_ = Clock::now();
  outgoing_.erase(0, std::exchange(sent_bytes_, 0));
  v1::Part part;
  for (std::size_t at = 0; !part.last(); at += kPartBytes) {
    part.set_data(bytes.substr(at, kPartBytes));
    part.set_last(at + kPartBytes >= bytes.size());
    outgoing_ += frame(part);
  }
  wake();
  return true;
}

void Channel::close_output() {
  const std::lock_guard lock(mutex_);
  is_closing_ = true;
  wake();
}

bool Channel::receive(google::protobuf::MessageLite& message, Nanoseconds patience) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, patience, [&] { return !incoming_.empty() || !input_; }))
    return false;
  if (incoming_.empty()) throw Failure(Failure::kStopped, "{}", end_reason_);
  const std::string bytes = std::move(incoming_.front());
  incoming_.pop_front();
  incoming_bytes_ -= bytes.size() + kBytesPerMessage;
  wake();
  if (!message.ParseFromString(bytes))
    throw Failure(Failure::kInternal, "it sent a damaged message");
  return true;
}

void Channel::end_input(const std::string& reason) {
  if (!input_) return;
  input_ = Descriptor();
  end_reason_ = reason;
  if (on_end_) on_end_();
}

void Channel::take_bytes(std::string_view bytes) try {
  frames_.feed(bytes);
  for (v1::Part part; const std::optional<std::string> next = frames_.next();) {
    if (!part.ParseFromString(*next)) return end_input("it sent bytes that are no message");
    if (partial_.size() + part.data().size() > kLargestMessage)
      return end_input("it sent a message of over 256M");
    partial_ += part.data();
    if (part.last())
      incoming_bytes_ +=
          incoming_.emplace_back(std::exchange(partial_, {})).size() + kBytesPerMessage;
  }
} catch (const Failure&) {
  end_input("it sent bytes that are no message");
}

void Channel::read_some() {
  std::array<char, 64 << 10> buffer;
  const ssize_t count = read(input_.get(), buffer.data(), buffer.size());
  if (count < 0 && errno == EAGAIN) return;
  if (count <= 0) return end_input("the connection ended");
  heard_ = Clock::now();
  take_bytes({buffer.data(), static_cast<std::size_t>(count)});
}

void Channel::write_some() {
  const ssize_t count =
      write(output_.get(), outgoing_.data() + sent_bytes_, outgoing_.size() - sent_bytes_);
  if (count < 0 && errno != EAGAIN) output_ = Descriptor();
  if (count <= 0) return;
  written_ = Clock::now();
  sent_bytes_ += count;
  if (sent_bytes_ == outgoing_.size()) outgoing_.erase(0, std::exchange(sent_bytes_, 0));
}

void Channel::move_bytes() {
  std::unique_lock lock(mutex_);
  for (; output_ || (input_ && !is_ending_); changed_.notify_all()) {
    const Nanoseconds beat = silence_ / kBeatsPerSilence;
    if (output_ && outgoing_.empty() && is_closing_) {
      shutdown(output_.get(), SHUT_WR);  // The input may be the same socket.
      output_ = Descriptor();
      continue;
    }
    if (outgoing_.empty() && Clock::now() >= written_ + beat) outgoing_ = frame(v1::Part());
    const bool has_room = incoming_bytes_ < kMostQueued;
    std::array<pollfd, 3> watched{{{has_room ? input_.get() : -1, POLLIN},
                                   {outgoing_.empty() ? -1 : output_.get(), POLLOUT},
                                   {alarm_.get(), POLLIN}}};
    lock.unlock();
    poll(watched.data(), watched.size(),
         static_cast<int>(std::min<std::int64_t>(beat.count() / 2'000'000, 60'000)));
    lock.lock();
    eventfd_t ignored = 0;
    eventfd_read(alarm_.get(), &ignored);
    if (!has_room) heard_ = Clock::now();
    if (input_ && has_room) read_some();
    if (watched[1].revents != 0) write_some();
    if (input_ && Clock::now() > heard_ + silence_) {
      end_input("nothing came for " + format_duration(silence_));
      output_ = Descriptor();
    }
    if (!input_ && !outgoing_.empty() && Clock::now() > written_ + silence_) output_ = Descriptor();
  }
}

}  // namespace counters::client
