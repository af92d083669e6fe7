#include "daemon/runs/run_saver.hpp"

#include <thread>

#include "proto/errors.hpp"

namespace counters::service {
namespace {

constexpr std::chrono::milliseconds kBusyStoreRetry{200};
constexpr std::chrono::milliseconds kFailedStoreRetry{1000};

}  // namespace

const std::optional<v1::Error>& RunSaver::save() {
  is_store_busy_ = false;
  try {
    context_.store.save({&run_, 1}, owner_, is_resumable());
    was_saved_ = true;
    error_.reset();
  } catch (const Failure& failure) {
    if (!error_) context_.log_error(fmt::format("run {}: {}", run_.id(), failure.what()));
    error_ = to_error(failure);
    is_store_busy_ = dynamic_cast<const StoreBusy*>(&failure) != nullptr;
  }
  return error_;
}

void RunSaver::save_with_retries(const Callback& after_attempt, const Callback& on_done) {
  if (save() && (was_saved_ || is_store_busy_)) {
    timer_.start(is_store_busy_ ? kBusyStoreRetry : kFailedStoreRetry,
                 [this, after_attempt, on_done] { save_with_retries(after_attempt, on_done); });
  } else {
    timer_.start({}, on_done);
  }
  after_attempt();
}

void RunSaver::retry_until(std::chrono::steady_clock::time_point deadline) {
  while (error_ && save() && is_store_busy_ && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(kBusyStoreRetry);
  }
  if (error_) context_.log_error(fmt::format("the result of run {} is lost", run_.id()));
}

}  // namespace counters::service
