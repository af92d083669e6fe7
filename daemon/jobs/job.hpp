// Work that the service has handed to another process.
#pragma once

#include <functional>

#include "counters/v1/service.pb.h"
#include "daemon/transport/event_loop.hpp"

namespace counters::service {

inline constexpr std::size_t kMaxResultBytes = std::size_t{256} << 20;
inline constexpr std::chrono::seconds kTimeToStop{5};

class Job {
 public:
  struct Handlers {
    std::function<void(const v1::Progress&)> on_progress;
    /// Runs from the loop once the work has ended, with its answer or an error. May destroy the
    /// job.
    std::function<void(v1::Response)> on_end;
    /// The command turned out to be parallel: the job asks for the lease's wide CPUs, and waits for
    /// grant().
    Callback on_widen = [] {};
    /// Delivers cases that have ended, to be kept in case the whole result never arrives.
    std::function<void(const v1::Run&)> on_part = [](const v1::Run&) {};
  };

  virtual ~Job() = default;
  virtual void grant(const v1::Lease& lease) = 0;

  /// Returns at once; `on_end` follows. May be called again.
  virtual void kill() = 0;
};

}  // namespace counters::service
