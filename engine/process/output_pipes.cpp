#include "engine/process/output_pipes.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "base/failure.hpp"
#include "engine/host/affinity.hpp"

namespace counters::engine {
namespace {

constexpr std::size_t kPipeBytes = 1 << 20;
constexpr std::size_t kReadBytes = 1 << 16;

}  // namespace

OutputPipes::Pipe::Pipe() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    throw Failure(Failure::kInternal, "cannot make a pipe: {}", errno_text());
  }
  reading = Descriptor(ends[0]);
  writing = Descriptor(ends[1]);
  fcntl(reading.get(), F_SETFL, O_NONBLOCK);
  is_large = fcntl(reading.get(), F_SETPIPE_SZ, kPipeBytes) > 0;  // So that a writer seldom waits.
}

OutputPipes::OutputPipes(const std::vector<int>& leased, std::size_t tail_bytes)
    : null_(open("/dev/null", O_WRONLY | O_CLOEXEC)), tail_bytes_(tail_bytes) {
  thread_ = std::jthread([this, leased] {
    step_off(leased);
    keep_draining();
  });
}

OutputPipes::~OutputPipes() { wake_.second = Descriptor(); }

// A write that has to wake a reader costs the command several microseconds. So while the pipes fill
// slowly, this thread sleeps between reads instead of blocking on the pipes. Each sleep is shorter
// than the time that the fastest writer takes to fill a pipe.
void OutputPipes::keep_draining() {
  constexpr std::chrono::microseconds kNap{150};
  const bool may_nap = output_.is_large && errors_.is_large;
  pollfd watched[] = {{wake_.first.get(), POLLIN},
                      {output_.reading.get(), POLLIN},
                      {errors_.reading.get(), POLLIN}};
  while (watched[0].revents == 0) {
    const std::size_t drained = drain_once();
    if (may_nap && drained > 0 && drained < kReadBytes) std::this_thread::sleep_for(kNap);
    poll(watched, 3, -1);
  }
}

std::size_t OutputPipes::drain_once() {
  char buffer[kReadBytes];
  const std::lock_guard lock(mutex_);
  const bool keeps = written_.output.size() < kept_output_bytes_;
  // Splicing drops the pages without copying them.
  ssize_t output = keeps ? 0
                         : splice(output_.reading.get(), nullptr, null_.get(), nullptr, kPipeBytes,
                                  SPLICE_F_NONBLOCK);
  if (keeps || (output < 0 && errno != EAGAIN))
    output = read(output_.reading.get(), buffer, sizeof buffer);
  output = std::max<ssize_t>(output, 0);
  if (keeps) written_.output.append(buffer, output);
  written_.output_bytes += output;

  const ssize_t errors = std::max<ssize_t>(read(errors_.reading.get(), buffer, sizeof buffer), 0);
  const auto kept = std::min<std::size_t>(errors, tail_bytes_);
  std::string& tail = written_.error_tail;
  tail.append(buffer + errors - kept, kept);
  tail.erase(0, tail.size() - std::min(tail.size(), tail_bytes_));
  return output + errors;
}

void OutputPipes::keep_output(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  kept_output_bytes_ = bytes;
}

OutputPipes::Written OutputPipes::take() {
  // The loop is bounded, in case a process that could not be killed is still writing.
  for (std::size_t left = 2 * kPipeBytes / kReadBytes; left > 0 && drain_once() > 0;) --left;
  const std::lock_guard lock(mutex_);
  return std::exchange(written_, {});
}

}  // namespace counters::engine
