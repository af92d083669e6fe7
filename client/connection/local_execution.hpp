// Executes the user's commands from this process, under a lease from the service. The commands
// therefore keep the user's identity, folder and environment, and get none of the daemon's
// privileges.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "client/connection/link.hpp"
#include "engine/workloads/command/command_plan.hpp"

namespace counters::client {

engine::CommandSetting setting_of(const v1::Lease& lease, const Arguments& arguments,
                                  const Link& link, std::stop_token stop);

/// Passes progress from the thread that executes the work to the thread that displays it.
class SharedProgress {
 public:
  engine::ProgressSink sink();
  std::optional<v1::Progress> latest() const;

 private:
  mutable std::mutex mutex_;
  std::optional<v1::Progress> latest_;
};

/// The destructor kills the commands, and waits until they are gone.
class LocalExecution : public Executing {
 public:
  LocalExecution(const v1::RunSpec& spec, const Arguments& arguments, Link& link)
      : spec_(spec), arguments_(arguments), link_(link) {}

  void start(const v1::Lease& lease) override;
  void stop() override { thread_.request_stop(); }
  std::optional<v1::Progress> progress() const override;

 private:
  v1::Run measure(const v1::Lease& lease, const std::stop_token& stop);
  v1::Lease ask_for_wide_cpus(const std::stop_token& stop);

  const v1::RunSpec& spec_;
  const Arguments& arguments_;
  Link& link_;
  SharedProgress progress_;
  std::vector<int> own_cpus_ = engine::thread_cpus();
  std::mutex mutex_;
  std::condition_variable_any has_widened_;
  std::optional<v1::Lease> wide_lease_;
  std::jthread thread_;
};

}  // namespace counters::client
