#include "daemon/transport/event_loop.hpp"

// Asio 1.74 uses std::exchange without including it.
#include <utility>
// This comment keeps clang-format from sorting <utility> after Asio.
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <optional>

namespace counters::service {

namespace asio = boost::asio;
using AsioError = boost::system::error_code;

struct EventLoop::Impl {
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> work{context.get_executor()};
  std::optional<asio::signal_set> signals;
};

EventLoop::EventLoop() : impl_(std::make_unique<Impl>()) {}
EventLoop::~EventLoop() = default;

void EventLoop::run() {
  impl_->context.run();
  impl_->context.restart();
}

void EventLoop::stop() { impl_->context.stop(); }

void EventLoop::on_signal(const std::vector<int>& signals, Callback callback) {
  asio::signal_set& set = impl_->signals.emplace(impl_->context);
  for (const int signal : signals) set.add(signal);
  set.async_wait([callback = std::move(callback)](const AsioError& error, int) {
    if (!error) callback();
  });
}

struct Timer::Impl {
  asio::steady_timer timer;
  Callback callback;
  std::uint64_t generation = 0;  ///< Asio cannot cancel a timer that has already expired.
};

Timer::Timer(EventLoop& loop)
    : impl_(std::make_shared<Impl>(Impl{asio::steady_timer(loop.impl_->context)})) {}

Timer::~Timer() { cancel(); }

void Timer::start(Nanoseconds delay, Callback callback) {
  impl_->callback = std::move(callback);
  impl_->timer.expires_after(delay);
  impl_->timer.async_wait([impl = impl_, generation = ++impl_->generation](const AsioError&) {
    if (generation == impl->generation) std::exchange(impl->callback, nullptr)();
  });
}

void Timer::cancel() {
  ++impl_->generation;
  impl_->callback = nullptr;
  impl_->timer.cancel();
}

bool Timer::is_pending() const { return impl_->callback != nullptr; }

struct Watch::Impl {
  using Stream = asio::posix::stream_descriptor;

  static void wait(const std::shared_ptr<Impl>& self, Stream::wait_type type, Callback callback) {
    self->stream.async_wait(type, [self, callback = std::move(callback)](const AsioError&) {
      if (self->stream.is_open()) callback();
    });
  }

  Stream stream;
};

Watch::Watch(EventLoop& loop, Descriptor descriptor)
    : impl_(std::make_shared<Impl>(Impl{Impl::Stream(loop.impl_->context, descriptor.get())})) {
  descriptor.release();
  impl_->stream.non_blocking(true);
}

Watch::~Watch() {
  AsioError ignored;
  impl_->stream.close(ignored);
}

int Watch::descriptor() const { return impl_->stream.native_handle(); }

void Watch::when_readable(Callback callback) {
  Impl::wait(impl_, Impl::Stream::wait_read, std::move(callback));
}

void Watch::when_writable(Callback callback) {
  Impl::wait(impl_, Impl::Stream::wait_write, std::move(callback));
}

}  // namespace counters::service
