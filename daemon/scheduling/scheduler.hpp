// Who gets which cores, and when. Pure logic: no clock, file or process.
//
// Users take turns. A ticket that must wait reserves every core it could use, and its memory, so
// later tickets pass it only where they cannot delay it. Once passed, it keeps the lead.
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
  bool needs_balancing = false;  ///< The kernel is to spread its threads, so not on isolated CPUs.
};

struct Grant {
  Ticket ticket = 0;
  std::vector<std::size_t> cores;  ///< Indexes of all the cores held: every one if exclusive.
  std::vector<int> cpus;           ///< To run on.
  std::vector<int> siblings;       ///< The other CPUs of their cores, which stay idle.
};

struct Conditions {
  std::set<std::size_t> taken;        ///< Cores that another service holds.
  std::set<std::size_t> busy;         ///< Cores that strangers load.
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
  /// What a command that uses several cores gets, whether they are free or not: one CPU of each
  /// core of the fastest kind that has several. None is isolated, as the kernel would not spread
  /// threads there. Empty if there are no two such cores.
  std::vector<int> wide_cpus() const;

  /// Requires a demand without a problem, and a ticket above all before it.
  void add(Ticket ticket, User user, Demand demand);
  /// The next ticket that can start, and where.
  std::optional<Grant> propose(const Conditions& conditions) const;
  /// Whether the ticket could start if this service ran nothing else.
  bool fits_alone(Ticket ticket, const Conditions& conditions) const;
  /// Requires the latest proposal.
  void start(const Grant& grant);
  /// Frees a running ticket's cores, and has it wait for others ahead of all that came after it.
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
  std::vector<std::vector<Ticket>> lines() const;
  std::vector<Ticket> claims() const;
  std::optional<Grant> place(Ticket ticket, const std::vector<bool>& is_free,
                             const Conditions& conditions) const;
  std::vector<std::size_t> choose(std::vector<std::size_t> free, std::size_t count,
                                  const Demand& demand, const Conditions& conditions) const;

  std::vector<Core> cores_;
  std::map<Ticket, Entry> entries_;
  std::map<User, std::set<Ticket>> queues_;
  std::map<Ticket, Grant> running_;
  std::vector<Ticket>
      passed_;  ///< Users' oldest tickets that others went ahead of, and requeued ones.
  std::map<User, std::uint64_t> last_turns_;
  std::uint64_t turns_ = 0;
};

}  // namespace counters::service
