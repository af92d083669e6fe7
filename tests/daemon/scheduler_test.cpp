#include "daemon/scheduling/scheduler.hpp"

#include <gmock/gmock.h>

namespace counters::service {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

/// Four cores with two CPUs each: 0-1, 2-3, 4-5 and 6-7.
class Scheduling : public testing::Test {
 protected:
  Ticket add(User user, Demand demand = {}) {
    if (!scheduler_) scheduler_.emplace(cores_);
    scheduler_->add(++last_, user, std::move(demand));
    return last_;
  }

  /// Ticket 0 if nothing can start.
  Grant start() {
    const std::optional<Grant> grant = scheduler_->propose(conditions_);
    if (grant) scheduler_->start(*grant);
    return grant.value_or(Grant{});
  }

  std::vector<int> place(Demand demand = {}) {
    add(1, std::move(demand));
    return start().cpus;
  }

  std::vector<Core> cores_ = synthetic_cores("pack:2 core:2 pu:2");
  Conditions conditions_;
  std::optional<Scheduler> scheduler_;
  Ticket last_ = 0;
};

TEST_F(Scheduling, RunsGetWholeCoresAndCpuZeroComesLast) {
  add(1);
  const Grant first = start();
  EXPECT_THAT(first.cpus, ElementsAre(2));
  EXPECT_THAT(first.siblings, ElementsAre(3));
  EXPECT_THAT(place(), ElementsAre(4));
  EXPECT_THAT(place(), ElementsAre(6));
  EXPECT_THAT(place(), ElementsAre(0));
  EXPECT_THAT(place({.cpus = {3}}), ElementsAre());
}

TEST_F(Scheduling, QuietComesBeforeIsolatedAndIsolatedBeforeTheRest) {
  cores_[2].isolated = cores_[3].isolated = true;
  conditions_.busy = {1, 2};
  for (const int cpu : {6, 0, 4, 2}) EXPECT_THAT(place(), ElementsAre(cpu));
}

TEST_F(Scheduling, AWideRunStaysInOnePackageWhereItCan) {
  EXPECT_THAT(place({.cores = 2}), ElementsAre(4, 6));
}

TEST_F(Scheduling, AParallelCommandGetsTheFastestKindThatHasSeveralCores) {
  EXPECT_THAT(Scheduler(cores_).wide_cpus(), ElementsAre(0, 2, 4, 6));
  cores_[3].kind = 1;
  EXPECT_THAT(Scheduler(cores_).wide_cpus(), ElementsAre(0, 2, 4));
  cores_[2].kind = 1;
  EXPECT_THAT(Scheduler(cores_).wide_cpus(), ElementsAre(4, 6));
  cores_[2].isolated = cores_[1].isolated = true;
  EXPECT_THAT(Scheduler(cores_).wide_cpus(), ElementsAre());
}

TEST_F(Scheduling, ARunThatTradesItsCoreForAllKeepsItsTurn) {
  const Ticket widening = add(1);
  const Ticket beside = add(2);
  start();
  start();
  const Ticket later = add(3);
  scheduler_->requeue(widening, {.cpus = scheduler_->wide_cpus()});
  EXPECT_THAT(scheduler_->waiting(), ElementsAre(widening, later));
  EXPECT_EQ(start().ticket, 0);
  scheduler_->remove(beside);
  EXPECT_EQ(start().ticket, widening);
}

TEST_F(Scheduling, OnlyUsableCpusAreGivenOut) {
  cores_[0].usable = cores_[1].usable = cores_[2].usable = {};
  cores_[3].usable = {7};
  EXPECT_THAT(place(), ElementsAre(7));
  EXPECT_THAT(scheduler_->find_problem({.cpus = {6}}), Optional(HasSubstr("choose from 7")));
  EXPECT_THAT(scheduler_->find_problem({.cores = 2}), Optional(HasSubstr("at most 1")));
}

TEST_F(Scheduling, ARunWaitsForAFastCoreRatherThanTakeASlowOne) {
  cores_[0].kind = 1;
  EXPECT_THAT(place(), ElementsAre(0));
  EXPECT_THAT(place(), ElementsAre());
  EXPECT_THAT(place({.cores = 3}), ElementsAre(2, 4, 6));
  EXPECT_THAT(scheduler_->find_problem({.cpus = {0, 2}}), Optional(HasSubstr("different kinds")));
}

TEST_F(Scheduling, CoresOfAnotherServiceArePassedOverAndBlockAnExclusiveRun) {
  conditions_.taken = {1};
  EXPECT_THAT(place(), ElementsAre(4));
  scheduler_->remove(last_);
  EXPECT_THAT(place({.exclusive = true}), ElementsAre());
  conditions_.taken = {};
  EXPECT_THAT(start().cores, ElementsAre(0, 1, 2, 3));
}

TEST_F(Scheduling, UsersTakeTurnsAndANewcomerGoesNext) {
  const Ticket running = add(1, {.exclusive = true});
  start();
  const Ticket a1 = add(1);
  const Ticket a2 = add(1);
  const Ticket a3 = add(1);
  const Ticket b1 = add(2);
  const Ticket b2 = add(2);
  EXPECT_THAT(scheduler_->waiting(), ElementsAre(b1, a1, b2, a2, a3));
  scheduler_->remove(running);
  for (const Ticket next : {b1, a1, b2, a2}) EXPECT_EQ(start().ticket, next);
}

TEST_F(Scheduling, ARunThatWaitsForOneCpuHoldsUpNoOther) {
  place({.cpus = {2}});
  EXPECT_THAT(place({.cpus = {2}}), ElementsAre());
  EXPECT_THAT(place(), ElementsAre(4));
}

TEST_F(Scheduling, BlockedRunsCostTheirUserNoTurnAndKeepTheirClaim) {
  const Ticket holder = add(2, {.cpus = {2, 4, 6}});
  start();
  const Ticket blocked = add(1, {.cpus = {6}});
  add(1, {.cpus = {6}});
  std::vector<Ticket> alternating;
  for (User turn = 0; turn < 10; ++turn) alternating.push_back(add(1 + turn % 2));
  for (const Ticket next : alternating) {
    EXPECT_EQ(start().ticket, next);
    scheduler_->remove(next);
  }
  add(3, {.cpus = {6}});
  scheduler_->remove(holder);
  EXPECT_EQ(start().ticket, blocked);
}

TEST_F(Scheduling, ACommandOnSeveralCoresAvoidsIsolatedOnes) {
  cores_[2].isolated = cores_[3].isolated = true;
  EXPECT_THAT(place({.cores = 2, .needs_balancing = true}), ElementsAre(0, 2));
}

TEST_F(Scheduling, RunsThatFitOnlyAloneTakeTurns) {
  conditions_.memory = 100;
  const Ticket first = add(1, {.memory = 60});
  const Ticket second = add(1, {.memory = 60});
  EXPECT_EQ(start().ticket, first);
  EXPECT_EQ(start().ticket, 0);
  scheduler_->remove(first);
  EXPECT_EQ(start().ticket, second);
}

}  // namespace
}  // namespace counters::service
