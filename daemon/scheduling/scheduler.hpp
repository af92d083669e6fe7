// Who gets which cores, and when. Pure logic: no clock, file or process.
//
// A ticket stands for one run or lease. Users take turns. A ticket that must wait reserves its
// memory and every core it could use, so later tickets overtake it only if they cannot delay it.
// Once a user's oldest ticket has been overtaken, it stays at the front of the queue.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "daemon/scheduling/topology.hpp"
#include "daemon/user.hpp"

namespace counters::service {

using Ticket = std::uint64_t;

struct Demand {
  std::size_t cores = 1;
  std::vector<int> cpus;  ///< In place of `cores`.
  bool exclusive = false;
  std::uint64_t memory = 0;
  bool needs_balancing = false;  ///< Avoid isolated CPUs, where the kernel spreads no threads.
};

struct Grant {
  Ticket ticket = 0;
  std::vector<std::size_t> cores;  ///< Indexes of all the cores held: every one if exclusive.
  std::vector<int> cpus;           ///< To run on.
  std::vector<int> siblings;       ///< The other CPUs of their cores, which stay idle.
};

struct Conditions {
  std::set<std::size_t> taken;        ///< Cores that another service holds.
  std::set<std::size_t> busy;         ///< Cores that other programs keep busy.
  std::uint64_t memory = UINT64_MAX;  ///< For all running tickets together.
};

class Scheduler {
 public:
  explicit Scheduler(std::vector<Core> cores);

  const std::vector<Core>& cores() const { return cores_; }
  /// Why `demand` could not be met even on an idle machine.
  std::optional<std::string> find_problem(const Demand& demand) const;

  /// The indexes of the cores that a run of one core may get.
  std::vector<std::size_t> usual_cores() const { return candidates({}); }
  /// The CPUs that a parallel command gets, whether they are free now or not: one CPU of each core
  /// of the fastest kind that has several cores. Isolated cores are left out, as the kernel would
  /// not spread threads over them. Empty if there are no two such cores.
  std::vector<int> wide_cpus() const;

  /// Requires that find_problem() accepts `demand`, and that `ticket` is higher than all earlier
  /// ones.
  void add(Ticket ticket, User user, Demand demand);
  /// The next ticket that can start, and where.
  std::optional<Grant> propose(const Conditions& conditions) const;
  /// Whether the ticket could start if this service ran nothing else.
  bool fits_alone(Ticket ticket, const Conditions& conditions) const;
  /// `grant` must be what propose() last returned.
  void start(const Grant& grant);
  /// Frees a running ticket's cores, and queues it with a new demand, ahead of later tickets.
  void requeue(Ticket ticket, Demand demand);

  /// Takes a ticket out of the queue, or frees its cores.
  void remove(Ticket ticket);

  /// The waiting tickets in order of turn.
  std::vector<Ticket> waiting() const;
  const std::map<Ticket, Grant>& running() const { return running_; }

 private:
  struct Entry {
    User user;
    Demand demand;
    std::vector<std::size_t> candidates;  ///< The cores that it may run on.
  };

  std::vector<std::size_t> candidates(const Demand& demand) const;
  std::vector<std::vector<Ticket>> queues_in_turn_order() const;
  std::vector<Ticket> claim_order() const;
  std::optional<Grant> place(Ticket ticket, const std::vector<bool>& is_free,
                             const Conditions& conditions) const;
  std::vector<std::size_t> choose(std::vector<std::size_t> free, std::size_t count,
                                  const Demand& demand, const Conditions& conditions) const;

  std::vector<Core> cores_;
  std::map<Ticket, Entry> entries_;
  std::map<User, std::set<Ticket>> queues_;
  std::map<Ticket, Grant> running_;
  /// The front of the queue: users' oldest tickets that were overtaken, and requeued tickets.
  std::vector<Ticket> overtaken_;
  std::map<User, std::uint64_t> last_turns_;
  std::uint64_t turns_ = 0;
};

}  // namespace counters::service
