#include "engine/workloads/harness/track.hpp"

namespace counters::engine {

std::vector<Lane*> Track::live_lanes() {
  std::vector<Lane*> live;
  for (Lane& lane : lanes) {
    if (!lane.benchmark.failure) live.push_back(&lane);
  }
  if (is_compared && (live.size() < 2 || live.front()->side != 0)) live.clear();
  return live;
}

std::vector<v1::Case*> Track::live_cases() {
  std::vector<v1::Case*> cases;
  for (Lane* lane : live_lanes()) cases.push_back(&lane->recorded);
  return cases;
}

void Track::summarize() {
  for (Lane* lane : live_lanes()) {
    lane->recorder.summarize();
    for (auto& [metric_name, metric] : *lane->recorded.mutable_metrics()) {
      const auto said = lane->trial.higher_is_better.find(metric_name);
      if (said != lane->trial.higher_is_better.end()) metric.set_higher_is_better(said->second);
    }
  }
}

void execute_lanes(
    std::vector<Lane*> lanes, bool is_parallel,
    const std::function<SliceOutcome(const Slice&)>& execute,
    const std::function<void(Lane&, const SliceResult&, const SliceOutcome&)>& take) {
  while (!lanes.empty()) {
    Slice slice{
        .side = lanes.front()->side, .length = lanes.front()->length, .is_parallel = is_parallel};
    for (const Lane* lane : lanes) slice.benchmarks.push_back(&lane->benchmark);
    const SliceOutcome outcome = execute(slice);
    std::vector<Lane*> not_reached;
    for (std::size_t index = 0; index < lanes.size(); ++index) {
      const SliceResult& result = outcome.results[index];
      Lane& lane = *lanes[index];
      if (result.state == SliceResult::kNotReached) {
        not_reached.push_back(&lane);
      } else if (result.state == SliceResult::kUnknown || result.failure) {
        lane.trial.state = lane.trial.figures.empty() ? result.state : SliceResult::kEnded;
        lane.benchmark.failure = result.failure.value_or("failed: the harness no longer has it");
      } else {
        take(lane, result, outcome);
      }
    }
    if (not_reached.size() == lanes.size()) {
      for (Lane* lane : std::exchange(not_reached, {}))
        lane->benchmark.failure = "failed: the harness did not execute it";
    }
    lanes = std::move(not_reached);
  }
}

}  // namespace counters::engine
