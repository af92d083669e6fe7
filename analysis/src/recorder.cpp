#include "analysis/recorder.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/median.hpp"

namespace counters::analysis {
namespace {

bool has_finite_value(const Figure& figure) { return figure.value && std::isfinite(*figure.value); }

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
  metric.set_median(median(values));
  const std::optional<Interval> interval = median_interval(values);
  if (interval && std::isfinite(interval->high)) {
    metric.set_low(interval->low);
    metric.set_high(interval->high);
  }
  return metric;
}

}  // namespace

v1::Metric single_metric(const Figure& figure) {
  return make_metric(figure,
                     has_finite_value(figure) ? std::vector{*figure.value} : std::vector<double>());
}

v1::Sample& Recorder::add(const std::vector<Figure>& figures) {
  v1::Sample& sample = *case_->add_samples();
  for (const Figure& figure : figures) {
    auto kind = std::find_if(kinds_.begin(), kinds_.end(),
                             [&](const Figure& known) { return known.name == figure.name; });
    if (kind == kinds_.end()) kind = kinds_.insert(kind, figure);
    if (!has_finite_value(figure)) {
      kind->reason = figure.reason;
      continue;
    }
    if (!kind->value) *kind = figure;
    if (kind->scope != figure.scope) continue;  // Values of different scopes never mix.
    if (weakest(kind->source, figure.source) != kind->source) *kind = figure;
    (*sample.mutable_values())[figure.name] = *figure.value;
  }
  return sample;
}

void Recorder::summarize() const {
  case_->clear_metric_order();
  for (const Figure& kind : kinds_) {
    std::vector<double> values;
    for (const v1::Sample& sample : case_->samples()) {
      const auto value = sample.values().find(kind.name);
      if (!sample.has_set_aside() && value != sample.values().end())
        values.push_back(value->second);
    }
    case_->add_metric_order(kind.name);
    (*case_->mutable_metrics())[kind.name] = make_metric(kind, values);
  }
}

}  // namespace counters::analysis
