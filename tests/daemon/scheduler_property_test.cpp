// Seeded traffic on synthetic machines, with every grant checked against a model.
#include <gmock/gmock.h>

#include <random>

#include "daemon/scheduling/scheduler.hpp"

namespace counters::service {
namespace {

constexpr std::uint64_t kMemory = 1000;

std::vector<Core> machine_named(const std::string& name) {
  if (name == "Smt") return synthetic_cores("core:4 pu:2(indexes=0,4,1,5,2,6,3,7)");
  if (name == "TwoSockets") return synthetic_cores("pack:2 core:6 pu:2");
  if (name == "Cpus512") return synthetic_cores("pack:4 core:64 pu:2");
  std::vector<Core> cores = synthetic_cores("core:12 pu:2");
  for (std::size_t index = 0; index < cores.size(); ++index) {
    Core& core = cores[index];
    if (name == "Hybrid" && index < 4) core.kind = 1;
    if (name == "Hybrid" && index >= 4) core.usable = core.cpus = {core.cpus.front()};
    if (name == "Restricted") core.usable.resize(index % 3);
    if (name == "Restricted") core.isolated = index > 8;
  }
  return cores;
}

class Traffic : public testing::TestWithParam<const char*> {
 protected:
  std::size_t below(std::size_t bound) { return random_() % bound; }

  Demand random_demand() {
    const std::vector<int> cpus = usable_cpus(cores_);
    for (;;) {
      Demand demand{.exclusive = below(20) == 0, .memory = below(4) == 0 ? below(kMemory) : 0};
      if (below(4) == 0) demand.cores = 1 + below(cores_.size());
      if (below(4) == 0) demand.cpus = {cpus[below(cpus.size())]};
      if (!scheduler_.find_problem(demand)) return demand;
    }
  }

  Ticket submit(User user, const Demand& demand) {
    scheduler_.add(++last_, user, demand);
    demands_[last_] = demand;
    return last_;
  }

  const Core& core_of(int cpu) const {
    return *std::ranges::find_if(cores_,
                                 [&](const Core& c) { return std::ranges::count(c.cpus, cpu); });
  }

  void check(const Grant& grant) const {
    const Demand& demand = demands_.at(grant.ticket);
    EXPECT_TRUE(demand.cpus.empty() ? grant.cpus.size() == demand.cores
                                    : grant.cpus == demand.cpus);
    std::set<const Core*> used;
    std::uint64_t memory = demand.memory;
    for (const auto& [ticket, other] : scheduler_.running()) {
      EXPECT_FALSE(demand.exclusive || demands_.at(ticket).exclusive);
      memory += demands_.at(ticket).memory;
      for (const int cpu : other.cpus) used.insert(&core_of(cpu));
    }
    EXPECT_LE(memory, kMemory);
    for (const int cpu : grant.cpus) {
      EXPECT_TRUE(used.insert(&core_of(cpu)).second) << "CPU " << cpu << " shares a core";
      EXPECT_THAT(core_of(cpu).usable, testing::Contains(cpu));
      EXPECT_EQ(core_of(cpu).kind, core_of(grant.cpus.front()).kind);
    }
  }

  void start_all() {
    const Conditions conditions{.busy = {below(cores_.size())}, .memory = kMemory};
    while (const std::optional<Grant> grant = scheduler_.propose(conditions)) {
      check(*grant);
      scheduler_.start(*grant);
    }
    EXPECT_TRUE(scheduler_.waiting().empty() || !scheduler_.running().empty()) << "it idles";
  }

  void finish_oldest() {
    if (!scheduler_.running().empty()) scheduler_.remove(scheduler_.running().begin()->first);
  }

  std::mt19937_64 random_{6};
  const std::vector<Core> cores_ = machine_named(GetParam());
  Scheduler scheduler_{cores_};
  std::map<Ticket, Demand> demands_;
  Ticket last_ = 0;
};

TEST_P(Traffic, NoTwoRunsShareACoreAndEveryRunIsServed) {
  for (int step = 0; step < 400; ++step) {
    if (below(2) == 0) submit(static_cast<User>(below(4)), random_demand());
    if (below(10) == 0) scheduler_.remove(1 + below(last_ + 1));
    if (below(2) == 0) finish_oldest();
    start_all();
  }
  for (Ticket left = last_; left > 0 && !scheduler_.running().empty(); --left) {
    finish_oldest();
    start_all();
  }
  EXPECT_THAT(scheduler_.waiting(), testing::IsEmpty());
}

// Every step ends one run, so the wide one must start once each core has turned over.
TEST_P(Traffic, AStreamOfNarrowRunsCannotStarveAWideOne) {
  Demand widest{.cores = cores_.size()};
  while (scheduler_.find_problem(widest)) --widest.cores;
  for (const Demand& wide : {widest, Demand{.exclusive = true}, Demand{.memory = kMemory}}) {
    const auto flood = [&] {
      while (scheduler_.waiting().size() < 6) {
        submit(static_cast<User>(1 + below(3)), {.memory = 1});
        start_all();
      }
    };
    flood();
    const Ticket ticket = submit(0, wide);
    for (std::size_t step = 0; !scheduler_.running().contains(ticket); ++step) {
      ASSERT_LT(step, cores_.size() + 4);
      finish_oldest();
      start_all();
      flood();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Machines, Traffic,
                         testing::Values("Smt", "Hybrid", "TwoSockets", "Cpus512", "Restricted"),
                         [](const auto& machine) { return std::string(machine.param); });

}  // namespace
}  // namespace counters::service
