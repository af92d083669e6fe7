// Executes the user's commands in this process, under the service's lease. So they keep the user's
// identity, folder and environment, and the daemon lends nothing.
#pragma once

#include <mutex>
#include <thread>

#include "link.hpp"

namespace counters::client {

/// Destroying it ends the commands, and waits until they are gone.
class LocalExecution : public Executing {
 public:
  LocalExecution(const Arguments& arguments, Link& link) : arguments_(arguments), link_(link) {}

  void start(const v1::Lease& lease) override;
  void stop() override { thread_.request_stop(); }
  std::optional<v1::Progress> progress() const override;

 private:
  v1::Run measure(const v1::Lease& lease, std::stop_token stop);

  const Arguments& arguments_;
  Link& link_;
  mutable std::mutex mutex_;
  std::optional<v1::Progress> progress_;
  std::jthread thread_;
};

}  // namespace counters::client
