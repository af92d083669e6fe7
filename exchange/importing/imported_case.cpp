#include "exchange/importing/imported_case.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/evidence/recorder.hpp"
#include "exchange/importing/lines.hpp"
#include "exchange/importing/unique_names.hpp"
#include "proto/runs.hpp"

namespace counters::exchange {
namespace {

constexpr std::size_t kLongestImportedText = 256;

bool is_rate(std::string_view name) {
  return name == kThroughput || name.ends_with("/s") || name.ends_with("/sec") ||
         name.ends_with("_per_second");
}

}  // namespace

analysis::Figure imported_figure(std::string_view name, std::string_view unit, double value) {
  analysis::Figure figure{.name = excerpt(name, kLongestImportedText), .unit = excerpt(unit)};
  if (std::isfinite(value)) {
    figure.value = value;
    figure.source = v1::IMPORTED;
  } else {
    figure.reason = "the file gives no finite number";
  }
  return figure;
}

void ImportedCase::set_parameter(std::string_view name, std::string_view value) {
  (*case_->mutable_parameters())[excerpt(name)] = excerpt(value, kLongestImportedText);
}

ImportedCase::ColumnIndex ImportedCase::column_for(const std::string& name,
                                                   const analysis::Figure& figure,
                                                   std::size_t line) {
  const auto [entry, is_new] = by_name_.try_emplace(name, columns_.size());
  if (!is_new) return entry->second;
  if (columns_.size() == kMostMetrics) {
    throw Malformed(line, "a benchmark is past the limit of {} metrics", kMostMetrics);
  }
  columns_.push_back({{.name = name, .unit = figure.unit}});
  return entry->second;
}

void ImportedCase::add_value(ColumnIndex index, const analysis::Figure& figure) {
  Column& column = columns_[index];
  analysis::Figure& kind = column.kind;
  column.last_row = rows_.size();
  // One scaled sample is enough to make the median doubtful, so its note takes precedence.
  if (kind.note.empty() || figure.note.starts_with(kScaledNote)) kind.note = figure.note;
  if (!figure.value || (kind.value && kind.scope != figure.scope)) {
    kind.reason = figure.value ? "they were counted in another scope" : figure.reason;
    return;
  }
  if (column.count++ == 0) {
    kind.unit = figure.unit;
    kind.value = figure.value;
    kind.source = figure.source;
    kind.scope = figure.scope;
    kind.is_upper_bound = figure.is_upper_bound;
  }
  if (column.is_summary) return;
  values_.push_back(*figure.value);
  value_columns_.push_back(index);
}

void ImportedCase::add_sample(double iterations, const std::vector<analysis::Figure>& figures,
                              std::size_t line) {
  budget_->spend(figures.size() + 1, line);
  if (columns_.empty()) columns_.reserve(figures.size());
  const std::size_t values_before = values_.size();
  std::optional<UniqueNames> names;  // Needed only once a name recurs within the sample.
  for (auto figure = figures.begin(); figure != figures.end(); ++figure) {
    if (!names) {
      const ColumnIndex index = column_for(figure->name, *figure, line);
      if (columns_[index].last_row != rows_.size()) {
        add_value(index, *figure);
        continue;
      }
      names.emplace();
      for (auto earlier = figures.begin(); earlier != figure; ++earlier) {
        names->claim(earlier->name);
      }
    }
    add_value(column_for(names->claim(figure->name), *figure, line), *figure);
  }
  const double calls = std::min<double>(iterations, std::numeric_limits<std::uint32_t>::max());
  rows_.push_back({static_cast<std::uint32_t>(calls),
                   static_cast<std::uint32_t>(values_.size() - values_before)});
}

void ImportedCase::add_summary(const analysis::Figure& figure, std::size_t line) {
  if (by_name_.contains(figure.name)) return;
  budget_->spend(1, line);
  const ColumnIndex index = column_for(figure.name, figure, line);
  columns_[index].is_summary = true;
  add_value(index, figure);
}

void ImportedCase::dismiss_times(double at_most_ns, std::string reason) {
  const auto time = by_name_.find(kWallTime);
  if (time == by_name_.end()) return;
  dismissed_up_to_ns_ = at_most_ns;
  Column& column = columns_[time->second];
  bool has_any = column.kind.value && is_dismissed(column, *column.kind.value);
  for (std::size_t at = 0; at < values_.size() && !has_any; ++at) {
    has_any = is_dismissed(columns_[value_columns_[at]], values_[at]);
  }
  if (has_any) column.kind.reason = std::move(reason);
}

void ImportedCase::fail(std::string_view why) {
  if (!case_->has_failure()) case_->set_failure(excerpt(why, kLongestImportedText));
}

bool ImportedCase::is_dismissed(const Column& column, double value) const {
  return dismissed_up_to_ns_ && value <= *dismissed_up_to_ns_ && column.kind.name == kWallTime;
}

void ImportedCase::add_samples_to_case() {
  case_->mutable_samples()->Reserve(static_cast<int>(rows_.size()));
  std::size_t at = 0;
  for (const Row& row : rows_) {
    v1::Sample& sample = *case_->add_samples();
    sample.set_round(case_->samples_size() - 1);
    sample.set_calls(row.calls);
    for (const std::size_t end = at + row.size; at < end; ++at) {
      const Column& column = columns_[value_columns_[at]];
      if (is_dismissed(column, values_[at])) continue;
      (*sample.mutable_values())[column.kind.name] = values_[at];
    }
  }
}

v1::Metric ImportedCase::metric_from(const Column& column,
                                     const std::vector<double>& values) const {
  const analysis::Figure& kind = column.kind;
  v1::Metric metric = analysis::make_metric(kind, values);
  if (!column.is_summary && !values.empty() && values.size() < rows_.size()) {
    metric.set_note(fmt::format("{}{}some samples have no value: {}", kind.note,
                                kind.note.empty() ? "" : "; ", kind.reason));
  }
  if (is_rate(kind.name)) metric.set_higher_is_better(true);
  if (kind.name == kWallTime && metric.has_median() && metric.median() < kOptimisedAwayNs) {
    metric.set_note("under 0.01 ns, so the work was optimised away");
  }
  return metric;
}

v1::Case& ImportedCase::summarize() {
  if (case_->has_failure()) return *case_;
  const bool keeps_samples = budget_->reserve_samples(rows_.size(), values_.size());
  if (keeps_samples) add_samples_to_case();
  std::vector<std::vector<double>> kept(columns_.size());
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Column& column = columns_[index];
    kept[index].reserve(column.count);
    const std::optional<double>& only = column.kind.value;
    if (column.is_summary && only && !is_dismissed(column, *only)) kept[index].push_back(*only);
  }
  for (std::size_t at = 0; at < values_.size(); ++at) {
    const ColumnIndex index = value_columns_[at];
    if (!is_dismissed(columns_[index], values_[at])) kept[index].push_back(values_[at]);
  }
  for (std::size_t index = 0; index < columns_.size(); ++index) {
    const Column& column = columns_[index];
    const std::vector<double> values = std::move(kept[index]);
    v1::Metric& metric = (*case_->mutable_metrics())[column.kind.name];
    metric = metric_from(column, values);
    if (!keeps_samples && !column.is_summary) {
      metric.mutable_values()->Add(values.begin(), values.end());
    }
    case_->add_metric_order(column.kind.name);
  }
  return *case_;
}

void ImportedCase::write_identity(const TextSink& sink) const {
  constexpr std::size_t kPieceBytes = 16384;
  fmt::memory_buffer text;
  const auto out = fmt::appender(text);
  const auto flush = [&] {
    sink({text.data(), text.size()});
    text.clear();
  };
  fmt::format_to(out, "case\t{}\t{}\n", case_->key(), case_->has_failure());
  for (const auto& [name, value] : std::map<std::string_view, std::string_view>(
           case_->parameters().begin(), case_->parameters().end())) {
    fmt::format_to(out, "parameter\t{}\t{}\n", name, value);
  }
  if (case_->has_failure()) return flush();

  std::vector<std::size_t> rank_by_name(columns_.size());
  for (std::size_t rank = 0; const auto& [name, index] : by_name_) {
    const Column& column = columns_[index];
    const v1::Metric& metric = metric_of(*case_, name);
    const v1::Scope scope = column.count > 0 ? column.kind.scope : v1::SCOPE_UNSPECIFIED;
    fmt::format_to(out, "metric\t{}\t{}\t{}\t{}\t{}\n", name, static_cast<int>(scope),
                   metric.exact(), metric.higher_is_better(),
                   column.count == 1 ? column.kind.value.value_or(0) : 0);
    rank_by_name[index] = rank++;
  }
  std::vector<std::size_t> places;  // The indexes in `values_` of one sample's values.
  for (std::size_t first = 0; const Row& row : rows_) {
    fmt::format_to(out, FMT_COMPILE("sample\t{}\n"), row.calls);
    places.resize(row.size);
    for (std::size_t& at : places) at = first++;
    std::ranges::sort(places, {}, [&](std::size_t at) { return rank_by_name[value_columns_[at]]; });
    for (const std::size_t at : places) {
      fmt::format_to(out, FMT_COMPILE("{}\t{}\n"), columns_[value_columns_[at]].kind.name,
                     values_[at]);
    }
    if (text.size() >= kPieceBytes) flush();
  }
  flush();
}

}  // namespace counters::exchange
