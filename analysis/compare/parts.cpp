#include "analysis/compare/parts.hpp"

#include "analysis/compare/benchmarks.hpp"
#include "analysis/compare/builds.hpp"
#include "analysis/compare/comparison.hpp"
#include "analysis/compare/flag_search.hpp"
#include "proto/runs.hpp"

namespace counters::analysis {

v1::Comparison compare_run(const v1::Run& run, const std::vector<std::string>& sides) {
  v1::Comparison comparison =
      has_harness(run) ? compare_benchmarks(run, sides) : compare_cases(run);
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
