// The service behind countersd and inside counterctl. It runs on one thread. That thread starts the
// workers, and must outlive them.
#pragma once

#include <functional>
#include <memory>

#include "base/descriptor.hpp"
#include "daemon/scheduling/options.hpp"
#include "daemon/scheduling/scheduler.hpp"

namespace counters::service {

class Service {
 public:
  /// A daemon opens its store at once, throws Failure if it cannot be read, and resumes its queue.
  explicit Service(Options options);
  ~Service();

  /// Serves everyone who connects, as the user that the kernel names.
  void listen(Descriptor listener);
  void serve(Descriptor socket, User user);
  void stop_on_signals(const std::vector<int>& signals);
  /// Calls `tick` from the loop, which shows that the loop is alive.
  void every(Nanoseconds interval, const std::function<void()>& tick);

  /// Runs until a signal or, for an embedded service, until its clients have gone.
  void run();
  /// Interrupts the running runs, leaves the queued ones on disk, and tells the clients.
  void shut_down();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace counters::service
