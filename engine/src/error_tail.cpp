#include "engine/error_tail.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "engine/affinity.hpp"
#include "proto/failure.hpp"

namespace counters::engine {
namespace {

constexpr std::size_t kTailBytes = 4096;
constexpr int kPipeBytes = 1 << 20;
constexpr std::size_t kReadBytes = 1 << 16;

}  // namespace

ErrorTail::ErrorTail(const std::vector<int>& leased) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    throw Failure(v1::Error::INTERNAL, "cannot make a pipe: {}", errno_text());
  }
  reading_ = Descriptor(ends[0]);
  writing_ = Descriptor(ends[1]);
  fcntl(reading_.get(), F_SETFL, O_NONBLOCK);
  fcntl(reading_.get(), F_SETPIPE_SZ, kPipeBytes);  // So that a writer seldom waits.
  thread_ = std::jthread([this, leased] {
    step_off(leased);
    pollfd watched[] = {{reading_.get(), POLLIN}, {wake_.first.get(), POLLIN}};
    while (watched[1].revents == 0) {
      read_some();
      poll(watched, 2, -1);
    }
  });
}

ErrorTail::~ErrorTail() { wake_.second = Descriptor(); }

bool ErrorTail::read_some() {
  char buffer[kReadBytes];
  const std::lock_guard lock(mutex_);
  const ssize_t length = read(reading_.get(), buffer, sizeof buffer);
  if (length <= 0) return false;
  const auto kept = std::min<std::size_t>(length, kTailBytes);
  tail_.append(buffer + length - kept, kept);
  tail_.erase(0, tail_.size() - std::min(tail_.size(), kTailBytes));
  return true;
}

std::string ErrorTail::take() {
  // Bounded, in case a process that could not be ended still writes.
  for (std::size_t left = 2 * kPipeBytes / kReadBytes; left > 0 && read_some();) --left;
  const std::lock_guard lock(mutex_);
  return std::exchange(tail_, {});
}

}  // namespace counters::engine
