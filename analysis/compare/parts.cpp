#include "analysis/compare/parts.hpp"

#include "analysis/compare/builds.hpp"
#include "analysis/compare/comparison.hpp"
#include "analysis/compare/flag_search.hpp"

namespace counters::analysis {

v1::Comparison compare_run(const v1::Run& run) {
  v1::Comparison comparison = compare_cases(run);
  if (!run.spec().command().has_builds()) return comparison;
  const v1::BuildSpec& builds = run.spec().command().builds();
  add_build_ranking(run, comparison);
  if (builds.has_flags()) {
    add_flag_search(builds, comparison);
  } else {
    add_setting_effects(run, comparison);
  }
  return comparison;
}

}  // namespace counters::analysis
