#include "matching.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

bool is_from_go(const Benchmark& of) { return of.run->spec().imported().tool() == "go"; }

std::vector<Benchmark> benchmarks_of(const v1::RunSet& side) {
  std::vector<Benchmark> all;
  for (const v1::Run& run : side.runs()) {
    for (const v1::Case& each : run.cases()) all.push_back({&run, &each});
  }
  return all;
}

/// A name such as `size-1024` also ends in a number, but then not all end alike. Go prints a failed
/// benchmark's name with or without the suffix.
std::string shared_suffix(const std::vector<Benchmark>& side) {
  std::set<std::string> suffixes;
  for (const Benchmark& each : side) {
    if (is_from_go(each) && !each.measured->has_failure()) {
      suffixes.insert(number_suffix(each.measured->key()));
    }
  }
  return suffixes.size() == 1 ? *suffixes.begin() : "";
}

bool names_packages(const std::vector<Benchmark>& side) {
  return std::ranges::any_of(
      side, [](const Benchmark& each) { return each.measured->parameters().contains("pkg"); });
}

Matching match_without(const std::vector<Benchmark>& base, const std::string& base_suffix,
                       const std::vector<Benchmark>& changed, const std::string& changed_suffix) {
  const bool by_name = names_packages(base) != names_packages(changed);
  const auto key_of = [&](const Benchmark& each, const std::string& suffix) {
    if (!is_from_go(each)) return each.measured->key();
    const std::string& key = by_name ? each.measured->name() : each.measured->key();
    return key.ends_with(suffix) ? key.substr(0, key.size() - suffix.size()) : key;
  };
  std::multimap<std::string, Benchmark> unmatched;
  for (const Benchmark& each : changed) unmatched.emplace(key_of(each, changed_suffix), each);
  Matching matching{.base_suffix = base_suffix, .changed_suffix = changed_suffix};
  for (const Benchmark& each : base) {
    if (const auto other = unmatched.extract(key_of(each, base_suffix))) {
      matching.matches.push_back({each, other.mapped()});
    } else {
      matching.only_base.push_back(each);
    }
  }
  for (const auto& [key, each] : unmatched) matching.only_changed.push_back(each);
  return matching;
}

}  // namespace

Matching match_benchmarks(const v1::RunSet& base, const v1::RunSet& changed) {
  const std::vector<Benchmark> before = benchmarks_of(base);
  const std::vector<Benchmark> after = benchmarks_of(changed);
  const std::string first = shared_suffix(before);
  const std::string second = shared_suffix(after);
  Matching best = match_without(before, "", after, "");
  for (const auto& [base_suffix, changed_suffix] :
       {std::pair{first, std::string()}, {"", second}, {first, second}}) {
    Matching other = match_without(before, base_suffix, after, changed_suffix);
    // One sub-benchmark a side, as in `Sort/n-10` and `Sort/n-1000`, may well differ in its name.
    const bool is_a_guess =
        !base_suffix.empty() && !changed_suffix.empty() && other.matches.size() == 1 &&
        other.matches.front().base.measured->name().find('/') != std::string::npos;
    if (!is_a_guess && other.matches.size() > best.matches.size()) best = std::move(other);
  }
  return best;
}

}  // namespace counters::analysis
