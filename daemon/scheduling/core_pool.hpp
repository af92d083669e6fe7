// Puts the scheduler's decisions into effect: locks cores against other services, looks at their
// load, and keeps the service's own thread off them.
#pragma once

#include <map>
#include <memory>

#include "counters/v1/service.pb.h"
#include "daemon/scheduling/options.hpp"
#include "daemon/scheduling/scheduler.hpp"
#include "daemon/transport/event_loop.hpp"
#include "engine/host/memory.hpp"

namespace counters::service {

class CorePool {
 public:
  /// The callbacks run from the loop, never from within a call to the pool.
  struct Request {
    User user = 0;
    Demand demand;
    std::optional<std::string> run_id;  ///< Empty for a lease.
    std::function<void(const v1::Progress&)> on_wait;
    std::function<void(const Grant&)> on_grant;
    std::function<void(const v1::Error&)> on_failure;  ///< The claim has left the queue.
  };

  /// A place in the queue, and then the cores, until it is destroyed.
  class Claim {
   public:
    Claim(CorePool& pool, Request request);
    Claim(const Claim&) = delete;
    ~Claim();

    /// Trades the cores for these CPUs, without losing its turn. No other run comes in between if
    /// the claim is exclusive.
    void trade(std::vector<int> cpus, std::function<void(const Grant&)> on_grant);

   private:
    CorePool& pool_;
    Ticket ticket_;
  };

  struct QueueEntry {
    const Request* request;
    const Grant* grant;  ///< Null while waiting.
  };

  struct BorrowedCore {
    int cpu;
    Descriptor lock;
  };

  CorePool(EventLoop& loop, const Options& options);

  /// Throws an INVALID Failure for a placement that can never be met, and BUSY past the user's
  /// limit.
  Demand admit(User user, const v1::Placement& placement) const;
  std::vector<int> wide_cpus() const { return scheduler_.wide_cpus(); }

  /// The memory that one run may use. What running runs hold counts as free.
  engine::MemoryRoom memory_room();
  /// Locks a core for a moment, without queueing. It is of the kind that runs get, and no run of
  /// any service is using it. Empty if there is no such core.
  std::optional<BorrowedCore> borrow() const;
  /// Running first, then in order of turn.
  std::vector<QueueEntry> queue() const;

 private:
  using Clock = std::chrono::steady_clock;
  struct Entry {
    Request request;
    std::vector<Descriptor> locks;
    std::optional<Clock::time_point> locked_out_since;
    v1::Progress reported;
  };

  /// The tickets that wait for cores that another service has locked. The value describes a lock's
  /// holder if the ticket could not start even with this service idle.
  using LockedOut = std::map<Ticket, std::optional<std::string>>;

  void dispatch_soon(Nanoseconds delay);
  void dispatch();
  void glance_at_load();
  void measure_load();
  LockedOut start_what_fits();
  std::optional<std::vector<Descriptor>> lock(const Grant& grant, Conditions& conditions,
                                              std::string& holder) const;
  void report_waiting(const LockedOut& locked_out);
  void abandon(Ticket ticket, const v1::Error& error);
  void move_off_leased_cores() const;

  const Options& options_;
  Scheduler scheduler_;
  std::map<Ticket, Entry> entries_;
  Ticket last_ticket_ = 0;
  Timer next_dispatch_, load_window_;
  bool is_dispatch_due_ = false;
  std::set<std::size_t> busy_;
  Clock::time_point load_measured_;
  engine::MemoryRoom idle_room_;
  std::vector<int> own_cpus_;
};

}  // namespace counters::service
