#include "daemon/scheduling/core_pool.hpp"

#include <algorithm>

#include "engine/host/affinity.hpp"
#include "engine/host/cpu_ticks.hpp"
#include "engine/process/core_lock.hpp"
#include "proto/errors.hpp"

namespace counters::service {
namespace {

constexpr std::chrono::milliseconds kLoadWindow{40};  // Four of the kernel's ticks.
constexpr std::chrono::microseconds kClientsPause{300};
constexpr std::chrono::seconds kLoadLifetime{1};
constexpr std::chrono::milliseconds kLockPoll{100};

}  // namespace

CorePool::Claim::Claim(CorePool& pool, Request request)
    : pool_(pool), ticket_(++pool.last_ticket_) {
  pool.scheduler_.add(ticket_, request.user, request.demand);
  pool.entries_.emplace(ticket_, Entry{std::move(request)});
  pool.dispatch_soon({});
}

CorePool::Claim::~Claim() {
  const bool held_cores = pool_.scheduler_.running().contains(ticket_);
  pool_.scheduler_.remove(ticket_);
  pool_.entries_.erase(ticket_);
  if (held_cores) pool_.move_off_leased_cores();
  pool_.dispatch_soon({});
}

void CorePool::Claim::trade(std::vector<int> cpus, std::function<void(const Grant&)> on_grant) {
  Entry& entry = pool_.entries_.at(ticket_);
  entry.request.demand.cpus = std::move(cpus);
  entry.request.on_grant = std::move(on_grant);
  entry.reported.Clear();
  // Drop the locks, or two services could each wait for the other's core. An exclusive claim keeps
  // its locks, since it has every core already.
  if (!entry.request.demand.exclusive) entry.locks.clear();
  pool_.scheduler_.requeue(ticket_, entry.request.demand);
  pool_.dispatch_soon({});
}

CorePool::CorePool(EventLoop& loop, const Options& options)
    : options_(options),
      scheduler_(options.cores),
      next_dispatch_(loop),
      load_window_(loop),
      own_cpus_(engine::thread_cpus()) {}

Demand CorePool::admit(User user, const v1::Placement& placement) const {
  if (placement.cores() > 0 && !placement.cpus().empty()) {
    throw Failure(Failure::kInvalid, "give either a number of cores or a list of CPUs");
  }
  Demand demand{std::max<std::size_t>(placement.cores(), 1),
                {placement.cpus().begin(), placement.cpus().end()},
                placement.exclusive()};
  if (const std::optional<std::string> problem = scheduler_.find_problem(demand)) {
    throw Failure(Failure::kInvalid, "{}", *problem);
  }
  const std::size_t queued = std::ranges::count(
      entries_, user, [](const auto& entry) { return entry.second.request.user; });
  if (queued >= options_.limits.queued_per_user) {
    throw Failure(Failure::kBusy,
                  "you have {} runs and leases in the queue, which is the limit; wait for some, or "
                  "cancel them",
                  queued);
  }
  return demand;
}

engine::MemoryRoom CorePool::memory_room() {
  engine::MemoryRoom now = engine::memory_room(options_.root);
  if (scheduler_.running().empty() || now.bytes > idle_room_.bytes) idle_room_ = std::move(now);
  const std::optional<std::uint64_t> limit = options_.limits.run_memory;
  if (limit && *limit < idle_room_.bytes) return {*limit, "countersd's --max-memory"};
  return idle_room_;
}

// The lock has its own descriptor, so it keeps this service's runs off the core too.
std::optional<CorePool::BorrowedCore> CorePool::borrow() const {
  const std::vector<std::size_t> usual = scheduler_.usual_cores();
  for (auto index = usual.rbegin(); index != usual.rend(); ++index) {
    const Core& core = scheduler_.cores()[*index];
    if (auto held = engine::try_lock_core(options_.root, core.cpus.front()))
      return BorrowedCore{core.usable.front(), std::move(*held)};
  }
  return std::nullopt;
}

std::vector<CorePool::QueueEntry> CorePool::queue() const {
  std::vector<QueueEntry> all;
  for (const auto& [ticket, grant] : scheduler_.running()) {
    all.push_back({&entries_.at(ticket).request, &grant});
  }
  for (const Ticket ticket : scheduler_.waiting()) {
    all.push_back({&entries_.at(ticket).request, nullptr});
  }
  return all;
}

void CorePool::dispatch_soon(Nanoseconds delay) {
  // Restarting a timer that is due would put the dispatch off for as long as requests keep coming.
  if (!is_dispatch_due_) next_dispatch_.start(delay, [this] { dispatch(); });
  is_dispatch_due_ = is_dispatch_due_ || delay.count() == 0;
}

void CorePool::dispatch() {
  is_dispatch_due_ = false;
  if (load_window_.is_pending() || scheduler_.waiting().empty()) return;
  const bool has_choice = usable_cpus(scheduler_.cores()).size() > 1;
  if (has_choice && Clock::now() - load_measured_ > kLoadLifetime && scheduler_.propose({})) {
    return glance_at_load();
  }
  const LockedOut locked_out = start_what_fits();
  report_waiting(locked_out);
  if (!locked_out.empty()) dispatch_soon(kLockPoll);
}

// If nothing else wants a CPU, every core is quiet and there is no need to watch them. The short
// wait lets the client that sent the request go to sleep.
void CorePool::glance_at_load() {
  load_window_.start(kClientsPause, [this] {
    if (engine::runnable_threads(options_.root) != 1) return measure_load();
    busy_.clear();
    load_measured_ = Clock::now();
    dispatch();
  });
}

void CorePool::measure_load() {
  load_window_.start(kLoadWindow, [this, before = engine::CpuTicks(options_.root)] {
    const engine::CpuTicks after(options_.root);
    busy_.clear();
    for (std::size_t core = 0; core < scheduler_.cores().size(); ++core) {
      for (const int cpu : scheduler_.cores()[core].cpus) {
        const auto shares = after.since(before, cpu);
        if (shares && shares->busy + shares->steal > 0.5) busy_.insert(core);
      }
    }
    // A leased core is busy with the service's own work, which will be gone when it is free.
    for (const auto& [ticket, grant] : scheduler_.running()) {
      for (const std::size_t core : grant.cores) busy_.erase(core);
    }
    load_measured_ = Clock::now();
    dispatch();
  });
}

std::optional<std::vector<Descriptor>> CorePool::lock(const Grant& grant, Conditions& conditions,
                                                      std::string& holder) const {
  std::vector<Descriptor> locks;
  if (!options_.locks_cores || !entries_.at(grant.ticket).locks.empty()) return locks;
  for (const std::size_t core : grant.cores) {
    const int cpu = scheduler_.cores()[core].cpus.front();
    std::optional<Descriptor> held;
    try {
      held = engine::try_lock_core(options_.root, cpu);
      if (!held) {
        holder = engine::describe_lock_holder(options_.root, cpu)
                     .value_or("another counterctl or countersd");
        holder = fmt::format("CPU {} is held by {}", cpu, holder);
      }
    } catch (const Failure& failure) {
      if (options_.embedded) throw;
      holder = failure.what();  // A daemon gets descriptors back as its clients leave.
    }
    if (!held) {
      conditions.taken.insert(core);
      return std::nullopt;
    }
    locks.push_back(std::move(*held));
  }
  return locks;
}

CorePool::LockedOut CorePool::start_what_fits() {
  memory_room();
  Conditions conditions{.busy = busy_, .memory = idle_room_.bytes};
  LockedOut locked_out;
  while (const std::optional<Grant> grant = scheduler_.propose(conditions)) {
    std::string holder;
    std::optional<std::vector<Descriptor>> locks;
    try {
      locks = lock(*grant, conditions, holder);
    } catch (const Failure& failure) {
      abandon(grant->ticket, to_error(failure));
      continue;
    }
    if (!locks) {
      locked_out[grant->ticket] =
          scheduler_.fits_alone(grant->ticket, conditions) ? std::nullopt : std::optional(holder);
      continue;
    }
    locked_out.erase(grant->ticket);
    scheduler_.start(*grant);
    Entry& entry = entries_.at(grant->ticket);
    if (entry.locks.empty()) entry.locks = std::move(*locks);
    move_off_leased_cores();
    const auto on_grant = entry.request.on_grant;  // It may destroy the entry.
    on_grant(*grant);
  }
  return locked_out;
}

// Removes the ticket at once, because the claim's owner may take a while to destroy the claim, such
// as when it has a client to stop first.
void CorePool::abandon(Ticket ticket, const v1::Error& error) {
  scheduler_.remove(ticket);
  const auto on_failure = entries_.at(ticket).request.on_failure;  // It may destroy the entry.
  on_failure(error);
}

void CorePool::report_waiting(const LockedOut& locked_out) {
  std::uint32_t position = 0;
  for (const Ticket ticket : scheduler_.waiting()) {
    Entry& entry = entries_.at(ticket);
    if (!locked_out.contains(ticket) || !locked_out.at(ticket)) {
      entry.locked_out_since.reset();
    } else if (!entry.locked_out_since) {
      entry.locked_out_since = Clock::now();
    } else if (Clock::now() - *entry.locked_out_since > options_.limits.lock_wait) {
      abandon(ticket, to_error(Failure(
                          Failure::kBusy,
                          "the cores were not free for {}, as {}; try again later, or share one "
                          "countersd, whose queue has no such limit",
                          format_duration(options_.limits.lock_wait), *locked_out.at(ticket))));
      continue;
    }
    v1::Progress progress;
    progress.set_state(v1::QUEUED);
    progress.set_queue_position(++position);
    progress.set_activity(entry.locked_out_since ? "waiting, as " + *locked_out.at(ticket)
                                                 : "waiting for its turn");
    if (progress.queue_position() == entry.reported.queue_position() &&
        progress.activity() == entry.reported.activity()) {
      continue;
    }
    entry.reported = progress;
    entry.request.on_wait(progress);
  }
}

// An exclusive run holds every core, but the service may use the cores that the run leaves idle.
void CorePool::move_off_leased_cores() const {
  std::vector<int> cpus = own_cpus_;
  for (const auto& running : scheduler_.running()) {
    const Grant& grant = running.second;
    std::erase_if(cpus, [&](int cpu) {
      return std::ranges::count(grant.cpus, cpu) + std::ranges::count(grant.siblings, cpu) > 0;
    });
  }
  engine::move_thread(cpus.empty() ? own_cpus_ : cpus);
}

}  // namespace counters::service
