#include "analysis/diff/matching.hpp"

#include <fmt/format.h>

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

/// Whether the suffix that all names of the side share is surely Go's count of CPUs. In
/// `Sort/n-1000` and `Find/n-1000`, or in one name alone, it may as well be a size.
bool is_surely_procs(const std::vector<Benchmark>& side, const std::string& suffix) {
  constexpr long kMostProcs = 512;
  if (suffix.empty()) return true;
  std::set<std::string> endings;
  for (const Benchmark& each : side) {
    const std::string& name = each.measured->name();
    if (name.ends_with(suffix)) endings.insert(name.substr(name.rfind('/') + 1));
  }
  return endings.size() > 1 && -strtol(suffix.c_str(), nullptr, 10) <= kMostProcs;
}

/// hyperfine's reader adds the parameters to a command's key only where the file needs them to tell
/// results apart. This is the key with them in either case.
std::string key_with_parameters(const Benchmark& of) {
  std::string settings;
  for (const auto& [name, value] : std::map<std::string, std::string>(
           of.measured->parameters().begin(), of.measured->parameters().end())) {
    settings += fmt::format("{}{}={}", settings.empty() ? " [" : " ", name, value);
  }
  const std::string& key = of.measured->key();
  return settings.empty() || key.ends_with(settings + "]") ? key : key + settings + "]";
}

void match_by_parameters(Matching& matching) {
  const auto is_from_hyperfine = [](const Benchmark& of) {
    return of.run->spec().imported().tool() == "hyperfine";
  };
  std::map<std::string, const Benchmark*> candidates;
  for (const Benchmark& each : matching.only_changed) {
    if (is_from_hyperfine(each)) candidates.emplace(key_with_parameters(each), &each);
  }
  std::set<const v1::Case*> matched;
  for (const Benchmark& each : matching.only_base) {
    if (!is_from_hyperfine(each)) continue;
    if (const auto other = candidates.extract(key_with_parameters(each))) {
      matching.matches.push_back({each, *other.mapped()});
      matched.insert({each.measured, other.mapped()->measured});
    }
  }
  for (std::vector<Benchmark>* rest : {&matching.only_base, &matching.only_changed}) {
    std::erase_if(*rest, [&](const Benchmark& each) { return matched.contains(each.measured); });
  }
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
    // One sub-benchmark a side, as in `Sort/n-10` and `Sort/n-1000`, is hardly the same one.
    const bool is_far_fetched =
        !base_suffix.empty() && !changed_suffix.empty() && other.matches.size() == 1 &&
        other.matches.front().base.measured->name().find('/') != std::string::npos;
    if (!is_far_fetched && other.matches.size() > best.matches.size()) best = std::move(other);
  }
  // A name that is whole on one side tells that the other side's number is no part of it.
  const bool is_guess = !best.base_suffix.empty() && !best.changed_suffix.empty() &&
                        !(is_surely_procs(before, first) && is_surely_procs(after, second));
  for (Match& match : best.matches) match.is_guess = is_guess;
  match_by_parameters(best);
  return best;
}

}  // namespace counters::analysis
