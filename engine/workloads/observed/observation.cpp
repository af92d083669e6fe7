#include "engine/workloads/observed/observation.hpp"

#include <fmt/format.h>

#include "analysis/evidence/recorder.hpp"
#include "engine/host/affinity.hpp"
#include "engine/host/host.hpp"
#include "engine/metrics/metric_sets.hpp"
#include "engine/metrics/span_figures.hpp"
#include "engine/workloads/spec_checks.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::engine {
namespace {

constexpr int kMostIntervals = 10'000;

// Nothing is estimated: the clock of the process's cores cannot be probed without disturbing it.
void record_reading(const Reading& reading, v1::Case& into) {
  const SpanTotals span{.events = event_figures(reading),
                        .wall_ns = reading.value(kWallTime).value_or(0),
                        .cpu_ns = reading.value(kTaskClock).value_or(0)};
  std::vector<EventRole> roles = event_roles(reading);
  for (EventRole& role : roles) role.is_counted = true;
  std::vector<analysis::Figure> figures = span_figures(span, roles, {});
  std::erase_if(figures, [](const auto& each) { return each.name == kFrequency && !each.value; });
  analysis::Recorder recorder(into);
  recorder.add(figures).set_calls(1);
  recorder.summarize();
}

/// An event that either lacks has no count in the result.
v1::Interval joined(const v1::Interval& first, const v1::Interval& second) {
  v1::Interval both;
  both.set_end_ns(second.end_ns());
  for (const auto& [name, count] : first.counts()) {
    if (second.counts().contains(name))
      (*both.mutable_counts())[name] = count + second.counts().at(name);
  }
  return both;
}

}  // namespace

Observation::Observation(v1::RunSpec spec, const ObservedProcess& process)
    : observer_(complete_events(spec)) {
  const ObservedProcess::Attachment attachment = process.attach(
      [&](pid_t thread) { return observer_.add(thread); }, [&] { observer_.clear(); });
  observer_.start();
  *run_.mutable_submitted() = *run_.mutable_started() = current_time();
  spec.mutable_observed()->set_name(process.name());
  *run_.mutable_spec() = std::move(spec);
  for (const std::string& gap : attachment.gaps) add_warning(run_, "threads-missed", gap);
  std::vector<int> cpus = thread_cpus(process.id());
  if (cpus.empty()) cpus = thread_cpus();
  *run_.mutable_host() = read_host("/", cpus.front());
  v1::Case& whole = *run_.add_cases();
  whole.set_name(process.name().empty() ? "(unnamed)" : process.name());
  whole.set_key("observed " + whole.name());
  whole.mutable_cpus()->Add(cpus.begin(), cpus.end());
}

void Observation::keep_interval(const Reading& reading) {
  v1::Interval interval;
  interval.set_end_ns(open_.end_ns() + reading.value(kWallTime).value_or(0));
  for (const analysis::Figure& figure : event_figures(reading)) {
    if (figure.value && !is_formula_input(figure.name))
      (*interval.mutable_counts())[figure.name] = *figure.value;
  }
  open_ = joined_ == 0 ? interval : joined(open_, interval);
  if (++joined_ < stride_) return;
  joined_ = 0;
  auto& kept = *run_.mutable_cases(0)->mutable_intervals();
  *kept.Add() = open_;
  if (kept.size() < kMostIntervals) return;
  for (int index = 0; index < kMostIntervals / 2; ++index)
    kept[index] = joined(kept[2 * index], kept[2 * index + 1]);
  kept.DeleteSubrange(kMostIntervals / 2, kMostIntervals / 2);
  stride_ *= 2;
}

v1::Case Observation::end_interval() {
  const Reading reading = observer_.lap();
  keep_interval(reading);
  v1::Case interval;
  record_reading(reading, interval);
  interval.add_intervals()->set_end_ns(open_.end_ns());
  return interval;
}

v1::Run Observation::finish() && {
  v1::Case& whole = *run_.mutable_cases(0);
  if (!run_.spec().observed().has_interval()) observer_.lap();
  if (joined_ > 0) *whole.add_intervals() = open_;
  record_reading(observer_.total(), whole);
  run_.set_state(v1::DONE);
  run_.set_version(COUNTERS_VERSION);
  *run_.mutable_finished() = current_time();
  run_.set_id(random_id());
  return std::move(run_);
}

}  // namespace counters::engine
