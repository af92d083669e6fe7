#include "exchange/importing/pooled_run.hpp"

#include <algorithm>

#include "exchange/importing/lines.hpp"
#include "proto/runs.hpp"

namespace counters::exchange {
namespace {

constexpr unsigned kSamplesForVerdict = 4;

bool has_few_samples(const v1::Case& of) {
  return !of.metric_order().empty() &&
         metric_of(of, of.metric_order(0)).samples() < kSamplesForVerdict;
}

}  // namespace

ImportedCase& PooledRun::case_for(const std::string& name, const std::string& key,
                                  std::size_t line) {
  if (const auto known = by_key_.find(key); known != by_key_.end()) return *known->second;
  ImportedCase& added = run_.add_case(key, key, line);
  ++name_uses_[names_.emplace_back(excerpt(name, kLongestCaseName))];
  by_key_[key] = &added;
  return added;
}

void PooledRun::expect_few_samples(std::string_view cause, std::string_view remedy) {
  if (!warning_.empty()) return;
  warning_ = fmt::format(
      "{}; diff shows the change, but a verdict or a pass of --fail-above needs {} samples a "
      "side, so {}",
      cause, kSamplesForVerdict, remedy);
}

v1::Run PooledRun::finish(const std::function<void(v1::Case&)>& amend) {
  v1::Run run = run_.finish(amend);
  for (auto name = names_.begin(); v1::Case & each : *run.mutable_cases()) {
    if (!name->empty() && name_uses_.at(*name) == 1) each.set_name(*name);
    ++name;
  }
  if (!warning_.empty() && std::ranges::any_of(run.cases(), has_few_samples)) {
    add_warning(run, "few-samples", warning_);
  }
  return run;
}

}  // namespace counters::exchange
