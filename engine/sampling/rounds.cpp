#include "engine/sampling/rounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/sampling/setting_aside.hpp"

namespace counters::engine {

Rounds::Rounds(const std::vector<v1::Case*>& cases, Executor& executor, Surroundings& surroundings,
               const Schedule& schedule, std::uint32_t fewest, const ProgressSink& progress)
    : cases_(cases),
      executor_(executor),
      surroundings_(surroundings),
      schedule_(schedule),
      fewest_(fewest),
      progress_(progress),
      pace_(schedule, cases.size(), fewest) {
  for (v1::Case* each : cases) recorders_.emplace_back(*each);
  pace_.outside_budget([&] { warm_up(); });
}

void Rounds::warm_up() {
  for (std::uint32_t round = 0; round < schedule_.warmup; ++round) {
    for (std::size_t index = 0; index < cases_.size(); ++index) {
      progress_("warming up " + cases_[index]->name(), 0);
      const Measurement measurement = measure(index);
      if (!are_long() || !schedule_.is_warmup_optional) continue;
      record(index, measurement);
      ++taken_;
    }
  }
  if (schedule_.warmup > 0) executor_.on_warmed_up();
}

Measurement Rounds::measure(std::size_t index) {
  surroundings_.begin_sample();
  Measurement measurement = executor_.sample(index);
  if (!schedule_.spares_long_samples) return measurement;
  const Nanoseconds length(
      std::llround(figure_named(measurement.figures, kWallTime).value.value()));
  if (schedule_.is_warmup_optional && taken_ == 1 && are_long() && 3 * length < 2 * *shortest_) {
    throw FirstWasCold();
  }
  shortest_ = std::min(length, shortest_.value_or(length));
  pace_.set_fewest(shortest_ >= 5 * kLongSample ? 2 : fewest_);
  return measurement;
}

void Rounds::record(std::size_t index, const Measurement& measurement) {
  v1::Sample& sample = recorders_[index].add(measurement.figures);
  sample.set_round(schedule_.first_round + taken_);
  sample.set_calls(measurement.calls);
  *sample.mutable_evidence() = measurement.evidence;
  if (const auto hz = sample.values().find(kFrequency); hz != sample.values().end()) {
    sample.mutable_evidence()->set_frequency_hz(hz->second);
  }
  surroundings_.end_sample(*sample.mutable_evidence());
  executor_.on_recorded(index, sample);
}

void Rounds::take_planned() {
  double rounds = taken_;
  for (const std::size_t index : pace_.next_order()) {
    progress_(fmt::format("sampling {}, round {}", cases_[index]->name(), taken_ + 1),
              pace_.share_done(rounds));
    record(index, measure(index));
    rounds += 1.0 / static_cast<double>(cases_.size());
  }
  ++taken_;
}

void Rounds::take_again(const std::function<bool(std::size_t)>& wanted) {
  for (const std::size_t index : pace_.next_order()) {
    if (!wanted(index)) continue;
    progress_("repeating a disturbed sample of " + cases_[index]->name(), 1);
    record(index, measure(index));
  }
  ++taken_;
}

void Rounds::mark_disturbed() {
  surroundings_.flush();
  set_disturbed_aside(cases_);
}

void Rounds::summarize() {
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    recorders_[index].summarize();
    pace_.outside_budget([&] { executor_.on_summarized(index, *cases_[index]); });
  }
}

}  // namespace counters::engine
