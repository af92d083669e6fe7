#include "analysis/compare/flag_search.hpp"

#include <cmath>
#include <vector>

namespace counters::analysis {

void add_flag_search(const v1::BuildSpec& spec, v1::Comparison& comparison) {
  // The share of the whole set's effect that the minimal flags have to show again.
  constexpr double kConfirmingShare = 0.8;
  v1::FlagSearch& search = *comparison.mutable_flags() = spec.flags();
  // The builds are those with no flag, with the minimal ones if there are any, and with all.
  std::vector<const v1::Comparison::Row*> rows;
  for (const v1::Build& build : spec.builds()) {
    if (!build.has_side()) continue;
    rows.emplace_back();
    for (const v1::Comparison::Row& row : comparison.rows()) {
      if (row.decides() && row.side() == build.side()) rows.back() = &row;
    }
  }
  if (search.minimal().empty() || rows.size() != 3) return;
  const v1::Comparison::Row* const minimal = rows[1];
  const v1::Comparison::Row* const whole = rows[2];
  search.set_confirmed(false);
  if (minimal == nullptr || whole == nullptr) return;
  const double share = std::log(minimal->ratio()) / std::log(whole->ratio());
  if (std::isfinite(share)) search.set_share(share);
  search.set_confirmed(minimal->verdict() == search.effect() &&
                       whole->verdict() == search.effect() &&
                       (minimal == whole || share >= kConfirmingShare));
}

}  // namespace counters::analysis
