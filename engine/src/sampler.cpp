#include "engine/sampler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "analysis/disturbance.hpp"
#include "analysis/median.hpp"
#include "analysis/recorder.hpp"

namespace counters::engine {
namespace {

class Sampler {
 public:
  Sampler(const std::vector<v1::Case*>& cases, Executor& executor, Surroundings& surroundings,
          const Schedule& schedule, const ProgressSink& progress)
      : cases_(cases),
        executor_(executor),
        surroundings_(surroundings),
        schedule_(schedule),
        progress_(progress),
        random_(schedule.seed) {
    for (v1::Case* each : cases) recorders_.emplace_back(*each);
  }

  SamplingOutcome run() && {
    warm_up();
    take_planned_rounds();
    repeat_disturbed();
    SamplingOutcome outcome{.next_round = schedule_.first_round + rounds_};
    for (std::size_t index = 0; index < cases_.size(); ++index) {
      keep_enough(*cases_[index], outcome);
      recorders_[index].summarize();
    }
    return outcome;
  }

 private:
  std::vector<std::size_t> shuffled_cases() {
    std::vector<std::size_t> order(cases_.size());
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random_);
    return order;
  }

  void warm_up() {
    for (std::uint32_t round = 0; round < schedule_.warmup; ++round) {
      for (const std::size_t index : shuffled_cases()) {
        progress_("warming up " + cases_[index]->name(), 0);
        executor_.sample(index);
      }
    }
  }

  void record(std::size_t index) {
    surroundings_.begin_sample();
    const Measurement measurement = executor_.sample(index);
    v1::Sample& sample = recorders_[index].add(measurement.figures);
    sample.set_round(schedule_.first_round + rounds_);
    sample.set_calls(measurement.calls);
    *sample.mutable_evidence() = measurement.evidence;
    surroundings_.end_sample(*sample.mutable_evidence());
  }

  /// How much of the planned work `rounds` are, after `elapsed`.
  double share_done(double rounds, Nanoseconds elapsed) const {
    if (schedule_.repeat) return rounds / *schedule_.repeat;
    const double of_budget = schedule_.budget.count() > 0
                                 ? std::chrono::duration<double>(elapsed) / schedule_.budget
                                 : 1;
    return std::min(rounds / kFewestRounds, std::max(of_budget, rounds / schedule_.most_rounds));
  }

  void take_planned_rounds() {
    const auto begin = std::chrono::steady_clock::now();
    const auto done = [&](double rounds) {
      return share_done(rounds, std::chrono::steady_clock::now() - begin);
    };
    for (; done(rounds_) < 1; ++rounds_) {
      double rounds = rounds_;
      for (const std::size_t index : shuffled_cases()) {
        progress_(fmt::format("sampling {}, round {}", cases_[index]->name(), rounds_ + 1),
                  done(rounds));
        record(index);
        rounds += 1.0 / static_cast<double>(cases_.size());
      }
    }
    planned_ = rounds_;
  }

  /// Marks the case's disturbed samples, and returns how many undisturbed ones it lacks.
  std::uint32_t judge(v1::Case& judged) const {
    std::vector<const v1::Evidence*> evidence;
    for (const v1::Sample& sample : judged.samples()) evidence.push_back(&sample.evidence());
    const analysis::NoiseLimits limits(evidence);
    std::uint32_t undisturbed = 0;
    for (v1::Sample& sample : *judged.mutable_samples()) {
      if (const std::optional<std::string> cause = limits.disturbance(sample.evidence())) {
        sample.set_set_aside(*cause);
      } else if (++undisturbed > planned_) {
        // The limits moved with the repeats, and more samples pass than were asked for.
        sample.set_set_aside("surplus: it repeats a sample that proved undisturbed");
      } else {
        sample.clear_set_aside();
      }
    }
    return planned_ - std::min(undisturbed, planned_);
  }

  void repeat_disturbed() {
    const std::uint32_t last_round = planned_ + std::max(kFewestRounds, planned_ / 2);
    for (;;) {
      surroundings_.flush();
      std::vector<std::uint32_t> lacking;
      for (v1::Case* each : cases_) lacking.push_back(judge(*each));
      const std::uint32_t batch = std::min(std::ranges::max(lacking), last_round - rounds_);
      if (batch == 0) return;
      for (std::uint32_t step = 0; step < batch; ++step, ++rounds_) {
        for (const std::size_t index : shuffled_cases()) {
          if (step >= lacking[index]) continue;
          progress_("repeating a disturbed sample of " + cases_[index]->name(), 1);
          record(index);
        }
      }
    }
  }

  /// Takes the latest disturbed samples back in, until there are as many as were asked for or,
  /// under a budget, enough for an interval.
  void keep_enough(v1::Case& judged, SamplingOutcome& outcome) const {
    auto& samples = *judged.mutable_samples();
    const std::size_t wanted = schedule_.repeat.value_or(
        std::min<std::size_t>(planned_, analysis::kFewestForRankInterval));
    auto kept = static_cast<std::size_t>(
        std::ranges::count_if(samples, [](const v1::Sample& s) { return !s.has_set_aside(); }));
    for (auto sample = samples.rbegin(); sample != samples.rend() && kept < wanted; ++sample) {
      if (!sample->has_set_aside()) continue;
      outcome.kept_disturbances.push_back(sample->set_aside());
      sample->clear_set_aside();
      ++kept;
    }
  }

  const std::vector<v1::Case*>& cases_;
  Executor& executor_;
  Surroundings& surroundings_;
  const Schedule& schedule_;
  const ProgressSink& progress_;
  std::mt19937_64 random_;
  std::vector<analysis::Recorder> recorders_;
  std::uint32_t rounds_ = 0;
  std::uint32_t planned_ = 0;
};

}  // namespace

SamplingOutcome take_samples(const std::vector<v1::Case*>& cases, Executor& executor,
                             Surroundings& surroundings, const Schedule& schedule,
                             const ProgressSink& progress) {
  return Sampler(cases, executor, surroundings, schedule, progress).run();
}

}  // namespace counters::engine
