#include "analysis/evidence/figure.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace counters::analysis {

v1::Source weakest(v1::Source a, v1::Source b) {
  for (const v1::Source source : {v1::UNAVAILABLE, v1::IMPORTED, v1::ESTIMATED, v1::SCALED,
                                  v1::SIMULATED, v1::TRACED, v1::HARDWARE}) {
    if (a == source || b == source) return source;
  }
  return v1::SOFTWARE;  // A clock does not weaken a count: cycles over time is still HARDWARE.
}

v1::Source kind_of(v1::Source source) { return source == v1::SCALED ? v1::HARDWARE : source; }

Figure derive_quotient(const MetricTraits& traits, const Figure& numerator,
                       const Figure& denominator) {
  Figure quotient = own_figure(traits.name, std::nullopt, v1::UNAVAILABLE);
  if (!numerator.value || !denominator.value) {
    quotient.reason = numerator.value ? denominator.reason : numerator.reason;
  } else if (numerator.scope != denominator.scope) {
    quotient.reason = fmt::format("{} and {} have different scopes; give both the same modifier",
                                  traits.denominator, traits.numerator);
  } else if (*denominator.value <= 0) {
    quotient.reason = fmt::format("no {} were counted", traits.denominator);
  } else {
    quotient.value = *numerator.value / *denominator.value;
    quotient.source = weakest(numerator.source, denominator.source);
    quotient.scope = denominator.scope;
  }
  return quotient;
}

Figure own_figure(std::string_view name, std::optional<double> value, v1::Source source,
                  v1::Scope scope) {
  return {std::string(name), std::string(traits_of(name).unit), value, source, scope};
}

const Figure& figure_named(const std::vector<Figure>& figures, std::string_view name) {
  return figures.at(std::ranges::find(figures, name, &Figure::name) - figures.begin());
}

}  // namespace counters::analysis
