#include "engine/sampling/run_record.hpp"

#include <fmt/format.h>

#include "analysis/evidence/steadiness.hpp"
#include "engine/host/host.hpp"
#include "proto/runs.hpp"

namespace counters::engine {
namespace {

std::chrono::milliseconds longest_clock_wait(const v1::RunSpec& spec) {
  return std::chrono::milliseconds(spec.strict() ? 2000 : 500);
}

void warn_or_fail(std::string_view code, const std::string& message, v1::Run& run) {
  add_warning(run, code, message);
  if (!run.spec().strict() || run.has_error()) return;
  run.set_state(v1::FAILED);
  run.mutable_error()->set_code(v1::Error::UNSTEADY);
  run.mutable_error()->set_message("the machine is unsteady: " + message +
                                   "; counterctl doctor says what disturbs it");
}

}  // namespace

v1::Run begin_run(const v1::RunSpec& spec, std::vector<v1::Case> cases, const Place& place) {
  v1::Run run;
  run.set_state(v1::DONE);
  *run.mutable_spec() = spec;
  *run.mutable_host() = read_host("/", place.cpus.front());
  for (v1::Case& each : cases) {
    each.mutable_cpus()->Add(place.cpus.begin(), place.cpus.end());
    *run.add_cases() = std::move(each);
  }
  return run;
}

std::optional<bool> settle_clock(const v1::RunSpec& spec, std::chrono::milliseconds block) {
  return wait_for_steady_clock([block] { return probe_block(block); },
                               static_cast<int>(longest_clock_wait(spec) / block));
}

// A processor that picks its own speed does so within a millisecond or two. These governors look at
// the load only every few ticks.
std::chrono::milliseconds clock_block_for(const v1::Run& run) {
  const std::string& governor = run.host().governor();
  const bool rises_slowly =
      governor == "ondemand" || governor == "conservative" || governor == "schedutil";
  return rises_slowly || run.spec().strict() ? kLongClockBlock : std::chrono::milliseconds(2);
}

void warn_of_clock(std::optional<bool> is_steady, v1::Run& run) {
  if (is_steady.value_or(!run.spec().strict())) return;
  warn_or_fail("clock-unsettled",
               is_steady ? fmt::format("the clock did not settle within {} ms",
                                       longest_clock_wait(run.spec()).count())
                         : "the clock speed cannot be probed here",
               run);
}

void warn_of_unsteadiness(const std::vector<std::string>& kept_disturbances, v1::Run& run) {
  for (const v1::Warning& warning : analysis::unsteadiness(run, kept_disturbances)) {
    warn_or_fail(warning.code(), warning.message(), run);
  }
}

void warn_of_sampling(const SamplingOutcome& outcome, v1::Run& run) {
  warn_of_unsteadiness(outcome.kept_disturbances, run);
  if (!outcome.one_sided) return;
  add_warning(run, "one-sided-evidence",
              fmt::format("samples of {} seemed disturbed far more often than the other side's, "
                          "which may be its own doing, so none is set aside",
                          *outcome.one_sided));
}

}  // namespace counters::engine
