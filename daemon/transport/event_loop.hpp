// The service's one thread, over Asio. Destroying a Timer or a Watch cancels its callback, and a
// callback may destroy the object that called it.
#pragma once

#include <functional>
#include <memory>

#include "base/descriptor.hpp"
#include "base/quantities.hpp"

namespace counters::service {

using Callback = std::function<void()>;

class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  /// Runs until stop(). A callback's exception passes through; run() may then be called again.
  void run();
  /// Thread-safe.
  void stop();
  void on_signal(const std::vector<int>& signals, Callback callback);

 private:
  friend class Timer;
  friend class Watch;
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

class Timer {
 public:
  explicit Timer(EventLoop& loop);
  Timer(const Timer&) = delete;
  ~Timer();

  /// Replaces the callback that is pending. With no delay, it runs on the loop's next turn.
  void start(Nanoseconds delay, Callback callback);
  void cancel();
  bool is_pending() const;

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

/// Owns a descriptor, makes it non-blocking, and says when it is ready. Each callback runs once.
class Watch {
 public:
  Watch(EventLoop& loop, Descriptor descriptor);
  Watch(const Watch&) = delete;
  ~Watch();

  int descriptor() const;
  void when_readable(Callback callback);
  void when_writable(Callback callback);

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace counters::service
