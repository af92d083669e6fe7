// Measures the benchmarks of a suite in turn.
#include "engine/sampling/run_record.hpp"
#include "engine/workloads/suite/suite_plan.hpp"
#include "engine/workloads/suite/suite_record.hpp"
#include "proto/times.hpp"

namespace counters::engine {

v1::Run SuitePlan::measure(HeldCores& cores, const CommandSetting& setting,
                           const ProgressSink& progress) const {
  const auto now = [&] { return std::chrono::steady_clock::now() - cores.waited(); };
  const auto end = now() + setting.lease_duration;
  SuiteRecord record(begin_run(spec, {}, cores.narrow()), setting.on_part);
  double done = 0;
  CommandSetting own = setting;
  auto earlier = setting.earlier.begin();
  for (const CommandPlan& benchmark : benchmarks) {
    const auto began = now();
    const Nanoseconds limit = from_proto(benchmark.spec.timeout());
    const bool has_limit = benchmark.spec.has_timeout() && began + limit < end;
    const auto first = earlier;
    std::ranges::advance(earlier, benchmark.spec.command().commands_size(), setting.earlier.end());
    own.earlier.assign(first, earlier);
    own.lease_duration = has_limit ? limit : end - began;
    v1::Run part = benchmark.measure(cores, own, [&](const std::string& activity, double share) {
      progress(activity, (done + share) / static_cast<double>(benchmarks.size()));
    });
    ++done;
    own.checks_clock = spec.strict();
    if (part.error().code() == v1::Error::STOPPED && has_limit && now() > began + limit) {
      part.mutable_error()->set_code(v1::Error::WORKLOAD);
      part.mutable_error()->clear_cause();
      part.mutable_error()->set_message("it timed out after " + format_duration(limit));
    }
    const bool goes_on = !part.has_error() || part.error().code() == v1::Error::WORKLOAD;
    record.add(benchmark.spec.command().benchmark(), std::move(part));
    if (!goes_on) break;
  }
  return std::move(record).finish(setting.run_id);
}

}  // namespace counters::engine
