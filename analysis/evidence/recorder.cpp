#include "analysis/evidence/recorder.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/evidence/tail.hpp"
#include "analysis/statistics/median.hpp"
#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

bool has_finite_value(const Figure& figure) { return figure.value && std::isfinite(*figure.value); }

}  // namespace

v1::Metric make_metric(const Figure& kind, const std::vector<double>& values) {
  v1::Metric metric;
  metric.set_unit(kind.unit);
  metric.set_samples(static_cast<std::uint32_t>(values.size()));
  if (values.empty()) {
    metric.set_source(v1::UNAVAILABLE);
    metric.set_reason(kind.reason.empty() ? "no sample that was kept has a value" : kind.reason);
    return metric;
  }
  metric.set_source(kind.source);
  metric.set_scope(kind.scope);
  if (!kind.note.empty()) metric.set_note(kind.note);
  if (kind.is_upper_bound) metric.set_upper_bound(true);
  metric.set_median(median(values));
  metric.set_mean(mean(values));
  if (metric.mean() >= (1 + kMeanWorthShowing) * metric.median()) {
    if (const auto tail = find_tail(values, metric.median(), metric.median())) {
      *metric.mutable_tail() = *tail;
    }
  }
  const std::optional<Interval> interval = median_interval(values);
  if (interval && std::isfinite(interval->high)) {
    metric.set_low(interval->low);
    metric.set_high(interval->high);
  }
  return metric;
}

v1::Metric single_metric(const Figure& figure) {
  return make_metric(figure,
                     has_finite_value(figure) ? std::vector{*figure.value} : std::vector<double>());
}

v1::Sample& Recorder::add(const std::vector<Figure>& figures) {
  v1::Sample& sample = *case_->add_samples();
  for (const Figure& figure : figures) {
    const auto [place, is_new] = places_.try_emplace(figure.name, kinds_.size());
    if (is_new) kinds_.push_back(figure);
    Figure* const kind = &kinds_[place->second];
    if (!has_finite_value(figure)) {
      kind->reason = figure.reason;
      if (figure.is_doubtful_zero) doubtful_zeros_[figure.name].push_back(&sample);
      continue;
    }
    if (kind->value && kind->scope != figure.scope) {
      kind->reason = "they were counted in another scope";  // Those never mix.
      continue;
    }
    if (!kind->value || weakest(kind->source, figure.source) != kind->source ||
        figure.is_upper_bound) {
      const std::string reason = kind->reason;
      *kind = figure;
      kind->reason = reason;
    }
    (*sample.mutable_values())[figure.name] = *figure.value;
  }
  settle_zeros();
  return sample;
}

void Recorder::confirm_zeros(const std::string& name, const v1::Metric& counted) {
  if (!counted.has_median() || !doubtful_zeros_.contains(name)) return;
  kinds_[places_.at(name)] = {name, counted.unit(), 0, counted.source(), counted.scope()};
  settle_zeros();
}

void Recorder::settle_zeros() {
  std::erase_if(doubtful_zeros_, [&](const auto& entry) {
    if (!kinds_[places_.at(entry.first)].value) return false;
    for (v1::Sample* sample : entry.second) (*sample->mutable_values())[entry.first] = 0;
    return true;
  });
}

void Recorder::summarize() const {
  case_->clear_metric_order();
  const std::size_t kept = std::ranges::count(case_->samples(), false, &v1::Sample::has_set_aside);
  for (const Figure& kind : kinds_) {
    std::vector<double> values = kept_values(*case_, kind.name);
    // Whether an estimate can be made depends on the sample, so a part of them would be biased.
    const bool is_partial = !values.empty() && values.size() < kept;
    if (is_partial && kind.source == v1::ESTIMATED) values.clear();
    v1::Metric& metric = (*case_->mutable_metrics())[kind.name] = make_metric(kind, values);
    if (is_partial && !values.empty())
      metric.set_note("some samples have no value: " + kind.reason);
    case_->add_metric_order(kind.name);
  }
}

}  // namespace counters::analysis
