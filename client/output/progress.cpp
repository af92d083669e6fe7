#include "client/output/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.hpp"
#include "client/output/relay.hpp"

namespace counters::client {
namespace {

using namespace std::chrono_literals;

std::string progress_line(const v1::Progress& progress, bool with_bar) {
  constexpr int kBarColumns = 20;
  std::string activity = printable(progress.activity());
  if (progress.has_queue_position()) {
    return fmt::format("queued at place {}, {}", progress.queue_position(), activity);
  }
  if (!progress.has_fraction()) return activity;
  const double fraction = std::clamp(progress.fraction(), 0.0, 0.99);
  const std::string bar(static_cast<std::size_t>(fraction * kBarColumns), '#');
  return fmt::format("{}{:2.0f}% {}", with_bar ? fmt::format("[{:.<{}}] ", bar, kBarColumns) : "",
                     100 * fraction, activity);
}

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressDisplay::ProgressDisplay() : next_line_(began_ + 3s) {
  const char* terminal = getenv("TERM");
  is_terminal_ =
      isatty(STDERR_FILENO) != 0 && (terminal == nullptr || terminal != std::string("dumb"));
}

void ProgressDisplay::refresh() {
  const Clock::time_point now = Clock::now();
  if (!progress_ || now - began_ < 200ms) return;
  if (relay()) {
    // Each report wakes sshd beside the measurement, so they are few.
    if (is_drawn_ && now < next_line_) return;
    next_line_ = now + 1s;
    is_drawn_ = true;
    remote::Report report;
    *report.mutable_progress() = *progress_;
    return relay()->send(report);
  }
  const std::string line = progress_line(*progress_, is_terminal_);
  const std::string timed = fmt::format("{} ({} s)", line, (now - began_) / 1s);
  if (is_terminal_) {
    fputs(("\r" + timed.substr(0, terminal_columns() - 1) + "\x1b[K").c_str(), stderr);
    is_drawn_ = true;
  } else if (progress_->has_queue_position()) {
    if (std::exchange(queue_line_, line) != line) fputs((line + "\n").c_str(), stderr);
    next_line_ = now + 3s;
  } else if (now >= next_line_) {
    fputs((timed + "\n").c_str(), stderr);
    next_line_ = now + std::max<Clock::duration>(5s, (now - began_) / 10);
  }
}

void ProgressDisplay::clear() {
  if (!std::exchange(is_drawn_, false)) return;
  if (!relay()) return static_cast<void>(fputs("\r\x1b[K", stderr));
  remote::Report report;
  report.mutable_progress();
  relay()->send(report);
}

}  // namespace counters::client
