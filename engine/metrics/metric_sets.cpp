#include "engine/metrics/metric_sets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cmath>
#include <numeric>

#include "base/failure.hpp"
#include "engine/host/core_designs.hpp"
#include "engine/metrics/formulas.hpp"

namespace counters::engine {
namespace {

using analysis::Figure;

constexpr std::string_view kTopdown = "topdown";

std::string_view set_of(const Formula& formula) { return traits_of(formula.metrics.front()).set; }

const Formula* formula_of(std::string_view event) {
  const std::size_t dot = event.find('.');
  if (dot == std::string_view::npos) return nullptr;
  const auto found = std::ranges::find(formulas(), event.substr(0, dot), &Formula::label);
  return found != formulas().end() ? &*found : nullptr;
}

std::string braced_events(const Formula& formula, std::string_view pmu = "") {
  std::vector<std::string> events;
  boost::split(events, formula.events, [](char c) { return c == ','; });
  for (std::string& event : events) {
    if (pmu.empty()) break;
    event =
        fmt::format("{}/{}/", pmu, event.starts_with('r') ? "config=0x" + event.substr(1) : event);
  }
  return fmt::format("{}{{{}}}", formula.label, fmt::join(events, ","));
}

/// Why the counts give no values, if they do not.
std::optional<std::string> find_gap(const Formula& formula, std::span<const Figure> inputs) {
  for (const Figure& input : inputs) {
    if (!input.value) return input.reason;
    if (analysis::kind_of(input.source) != v1::HARDWARE)
      return input.note.empty() ? "its events were not counted by a PMU" : input.note;
    if (input.scope != inputs.front().scope) return "its events were counted in different scopes";
  }
  if (formula.compute == nullptr)
    return "there is no top-down formula for this CPU; there are for Intel from Skylake on, Zen 4 "
           "and 5, and Neoverse V1, V2, V3, N2 and N3";
  if (std::ssize(inputs) != 1 + std::ranges::count(formula.events, ','))
    return "some of its events are missing";
  return std::nullopt;
}

/// The events are not read at the very same moment, and the formulas are approximations.
std::optional<std::string> find_impossible_shares(const std::vector<double>& shares) {
  const double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  if (std::abs(sum - 1) <= 0.1 && std::ranges::min(shares) >= -0.05) return std::nullopt;
  return "the counts give shares that cannot be true, as when another thread uses the same core or "
         "a hypervisor alters the events";
}

std::vector<Figure> derive(const Formula& formula, std::span<const Figure> inputs) {
  std::optional<std::string> gap = find_gap(formula, inputs);
  const bool is_topdown = set_of(formula) == kTopdown;
  std::vector<double> values;
  v1::Source source = v1::HARDWARE;
  if (!gap) {
    for (const Figure& input : inputs) {
      values.push_back(input.value.value_or(0));
      source = analysis::weakest(source, input.source);
    }
    values = formula.compute(values);
    if (is_topdown) gap = find_impossible_shares(values);
  }
  std::vector<Figure> derived;
  for (std::size_t index = 0; index < formula.metrics.size(); ++index) {
    Figure& figure = derived.emplace_back(
        analysis::own_figure(formula.metrics[index], std::nullopt, v1::UNAVAILABLE));
    const bool is_share = figure.unit == "%";
    if (gap) {
      figure.reason = *gap;
    } else if (!std::isfinite(values[index]) || (!is_topdown && values[index] < 0)) {
      figure.reason = "what it is a rate of did not occur";
    } else if (is_share && !is_topdown && values[index] > 1) {
      figure.reason =
          "more misses than accesses were counted, so the events do not belong together here";
    } else {
      figure.value = is_share ? 100 * std::clamp(values[index], 0.0, 1.0) : values[index];
      figure.source = source;
      figure.scope = inputs.front().scope;
      figure.note = inputs.front().note;
    }
  }
  return derived;
}

}  // namespace

std::string events_of_set(std::string_view set, const Path& root) {
  std::vector<CoreDesign> designs;
  if (set == kTopdown) designs = read_core_designs(root);
  if (designs.empty()) designs = {{"unknown"}};
  std::vector<std::string> groups;
  for (const Formula& formula : formulas()) {
    if (set_of(formula) != set) continue;
    if (set != kTopdown) groups.push_back(braced_events(formula));
    for (const CoreDesign& design : designs) {
      if (formula.label == fmt::format("{}-{}", kTopdown, design.name))
        groups.push_back(braced_events(formula, design.pmu));
    }
  }
  if (groups.empty()) {
    throw Failure(Failure::kInvalid, "--metrics takes topdown, cache, branch or tlb, not '{}'",
                  printable(set));
  }
  return fmt::format("{}", fmt::join(groups, ","));
}

bool is_formula_input(std::string_view name) { return formula_of(name) != nullptr; }

void derive_set_metrics(std::vector<Figure>& figures) {
  const auto is_input = [](const Figure& figure) { return is_formula_input(figure.name); };
  for (auto first = figures.begin();
       (first = std::find_if(first, figures.end(), is_input)) != figures.end();) {
    const Formula& formula = *formula_of(first->name);
    const auto last = std::find_if(first, figures.end(), [&](const Figure& figure) {
      return formula_of(figure.name) != &formula;
    });
    const bool has_counts = first->value.has_value();
    const std::vector<Figure> derived = derive(formula, {first, last});
    first = figures.erase(first, last);
    // A hybrid CPU has a formula for each kind of core. Only the kind that did all the work counts.
    const auto earlier = std::ranges::find(figures, derived.front().name, &Figure::name);
    if (earlier == figures.end()) {
      first = figures.insert(first, derived.begin(), derived.end());
    } else if (has_counts) {
      std::ranges::copy(derived, earlier);
    }
  }
}

}  // namespace counters::engine
