#include "daemon/scheduling/scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/quantities.hpp"

namespace counters::service {
namespace {

bool has_cpu(const std::vector<int>& cpus, int cpu) { return std::ranges::count(cpus, cpu) > 0; }

std::map<int, std::vector<std::size_t>> usable_by_kind(const std::vector<Core>& cores) {
  std::map<int, std::vector<std::size_t>> kinds;
  for (std::size_t core = 0; core < cores.size(); ++core) {
    if (!cores[core].usable.empty()) kinds[cores[core].kind].push_back(core);
  }
  return kinds;
}

}  // namespace

Scheduler::Scheduler(std::vector<Core> cores) : cores_(std::move(cores)) {}

// The fastest kind that has enough cores, whether they are free or not: a result must not depend
// on what else was queued.
std::vector<std::size_t> Scheduler::candidates(const Demand& demand) const {
  std::vector<std::size_t> found;
  if (demand.cpus.empty()) {
    for (auto& [kind, cores] : usable_by_kind(cores_)) {
      if (cores.size() >= demand.cores) found = std::move(cores);
    }
    return found;
  }
  for (std::size_t core = 0; core < cores_.size(); ++core) {
    const auto is_named = [&](int cpu) { return has_cpu(demand.cpus, cpu); };
    if (std::ranges::any_of(cores_[core].usable, is_named)) found.push_back(core);
  }
  return found;
}

std::optional<std::string> Scheduler::find_problem(const Demand& demand) const {
  const std::vector<int> usable = usable_cpus(cores_);
  std::set<int> seen;
  for (const int cpu : demand.cpus) {
    if (!std::ranges::binary_search(usable, cpu)) {
      return fmt::format("CPU {} is not available to runs; choose from {}", cpu,
                         format_cpu_list(usable));
    }
    if (!seen.insert(cpu).second) return fmt::format("CPU {} is named twice", cpu);
  }
  const std::vector<std::size_t> cores = candidates(demand);
  if (cores.empty()) {
    std::size_t most = 0;
    for (const auto& [kind, same] : usable_by_kind(cores_)) most = std::max(most, same.size());
    return fmt::format(
        "{} cores are needed, but runs may have at most {} of one kind here (CPUs {})",
        demand.cores, most, format_cpu_list(usable));
  }
  for (const std::size_t core : cores) {
    if (cores_[core].kind == cores_[cores.front()].kind) continue;
    return fmt::format("CPUs {} and {} are different kinds of core; choose CPUs of one kind",
                       cores_[cores.front()].usable.front(), cores_[core].usable.front());
  }
  return std::nullopt;
}

std::vector<int> Scheduler::wide_cpus() const {
  std::vector<int> widest;
  for (const auto& [kind, cores] : usable_by_kind(cores_)) {
    std::vector<int> cpus;
    for (const std::size_t core : cores) {
      if (!cores_[core].isolated) cpus.push_back(cores_[core].usable.front());
    }
    if (cpus.size() > 1) widest = std::move(cpus);
  }
  std::ranges::sort(widest);
  return widest;
}

void Scheduler::add(Ticket ticket, User user, Demand demand) {
  std::vector<std::size_t> cores = candidates(demand);
  entries_.emplace(ticket, Entry{user, std::move(demand), std::move(cores)});
  queues_[user].insert(ticket);
  last_turns_.try_emplace(user, 0);
}

// Each user's waiting tickets, without the overtaken ones. The user served longest ago comes first.
std::vector<std::vector<Ticket>> Scheduler::queues_in_turn_order() const {
  std::vector<std::vector<Ticket>> all;
  for (const auto& [user, queue] : queues_) {
    std::vector<Ticket> line(queue.begin(), queue.end());
    for (const Ticket leading : overtaken_) std::erase(line, leading);
    if (!line.empty()) all.push_back(std::move(line));
  }
  std::ranges::sort(all, {}, [&](const std::vector<Ticket>& line) {
    return std::pair(last_turns_.at(entries_.at(line.front()).user), line.front());
  });
  return all;
}

// The order in which tickets may claim cores. A user's turn goes to the first of their tickets that
// can start.
std::vector<Ticket> Scheduler::claim_order() const {
  std::vector<Ticket> order = overtaken_;
  for (const std::vector<Ticket>& line : queues_in_turn_order())
    order.insert(order.end(), line.begin(), line.end());
  return order;
}

std::vector<Ticket> Scheduler::waiting() const {
  std::vector<Ticket> order = overtaken_;
  std::vector<std::vector<Ticket>> left = queues_in_turn_order();
  for (std::size_t round = 0; !left.empty(); ++round) {
    for (const std::vector<Ticket>& line : left) order.push_back(line[round]);
    std::erase_if(left, [&](const std::vector<Ticket>& line) { return line.size() == round + 1; });
  }
  return order;
}

std::vector<std::size_t> Scheduler::choose(std::vector<std::size_t> free, std::size_t count,
                                           const Demand& demand,
                                           const Conditions& conditions) const {
  // CPU 0 takes most interrupts.
  const auto drawbacks = [&](std::size_t core) {
    return std::tuple(demand.needs_balancing && cores_[core].isolated,
                      conditions.busy.contains(core), !cores_[core].isolated,
                      has_cpu(cores_[core].cpus, 0));
  };
  std::ranges::stable_sort(free, {}, drawbacks);
  // The cores of one package share a cache and memory, so stay within one if its cores are no
  // worse.
  std::map<int, std::vector<std::size_t>> packages;
  for (const std::size_t core : free) {
    if (drawbacks(core) > drawbacks(free[count - 1])) break;
    std::vector<std::size_t>& together = packages[cores_[core].package];
    together.push_back(core);
    if (together.size() == count) return together;
  }
  free.resize(count);
  return free;
}

std::optional<Grant> Scheduler::place(Ticket ticket, const std::vector<bool>& is_free,
                                      const Conditions& conditions) const {
  const Entry& entry = entries_.at(ticket);
  const Demand& demand = entry.demand;
  std::vector<std::size_t> free;
  std::ranges::copy_if(entry.candidates, std::back_inserter(free),
                       [&](std::size_t core) { return is_free[core]; });
  const std::size_t count = demand.cpus.empty() ? demand.cores : entry.candidates.size();
  if (free.size() < count) return std::nullopt;
  if (demand.exclusive && std::ranges::count(is_free, false) > 0) return std::nullopt;

  Grant grant{ticket, choose(std::move(free), count, demand, conditions), demand.cpus};
  for (const std::size_t core : grant.cores) {
    if (demand.cpus.empty()) grant.cpus.push_back(cores_[core].usable.front());
    std::ranges::copy_if(cores_[core].cpus, std::back_inserter(grant.siblings),
                         [&](int cpu) { return !has_cpu(grant.cpus, cpu); });
  }
  std::ranges::sort(grant.cpus);
  if (demand.exclusive) {
    grant.cores.resize(cores_.size());
    std::iota(grant.cores.begin(), grant.cores.end(), 0);
  }
  return grant;
}

std::optional<Grant> Scheduler::propose(const Conditions& conditions) const {
  std::vector<bool> is_free(cores_.size(), true);
  for (const std::size_t core : conditions.taken) is_free[core] = false;
  std::uint64_t memory = conditions.memory;
  // A ticket that needs more memory than there is starts alone, and fails instead of waiting for
  // ever.
  const auto need = [&](Ticket ticket) {
    return std::min(entries_.at(ticket).demand.memory, conditions.memory);
  };
  for (const auto& [ticket, grant] : running_) {
    for (const std::size_t core : grant.cores) is_free[core] = false;
    memory -= std::min(memory, need(ticket));
  }
  for (const Ticket ticket : claim_order()) {
    if (need(ticket) <= memory) {
      if (std::optional<Grant> grant = place(ticket, is_free, conditions)) return grant;
    }
    const Entry& blocked = entries_.at(ticket);
    if (blocked.demand.exclusive) break;
    for (const std::size_t core : blocked.candidates) is_free[core] = false;
    memory -= std::min(memory, need(ticket));
  }
  return std::nullopt;
}

bool Scheduler::fits_alone(Ticket ticket, const Conditions& conditions) const {
  std::vector<bool> is_free(cores_.size(), true);
  for (const std::size_t core : conditions.taken) is_free[core] = false;
  return place(ticket, is_free, conditions).has_value();
}

void Scheduler::start(const Grant& grant) {
  for (const Ticket ticket : claim_order()) {
    if (ticket == grant.ticket) break;
    const bool is_oldest = *queues_.at(entries_.at(ticket).user).begin() == ticket;
    if (is_oldest && std::ranges::count(overtaken_, ticket) == 0) overtaken_.push_back(ticket);
  }
  const User user = entries_.at(grant.ticket).user;
  last_turns_[user] = ++turns_;
  queues_.at(user).erase(grant.ticket);
  std::erase(overtaken_, grant.ticket);
  running_.emplace(grant.ticket, grant);
}

void Scheduler::requeue(Ticket ticket, Demand demand) {
  const User user = entries_.at(ticket).user;
  remove(ticket);
  add(ticket, user, std::move(demand));
  overtaken_.push_back(ticket);
}

void Scheduler::remove(Ticket ticket) {
  const auto entry = entries_.find(ticket);
  if (entry == entries_.end()) return;
  queues_.at(entry->second.user).erase(ticket);
  running_.erase(ticket);
  std::erase(overtaken_, ticket);
  entries_.erase(entry);
}

}  // namespace counters::service
