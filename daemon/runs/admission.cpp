#include "daemon/runs/admission.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "base/failure.hpp"
#include "engine/plan_workload.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::service {
namespace {

void check_durations(v1::RunSpec& spec, Nanoseconds limit) {
  if (std::max(from_proto(spec.budget()), from_proto(spec.timeout())) > limit) {
    throw Failure(Failure::kInvalid,
                  "a run may take at most {} here; shorten its budget or timeout",
                  format_duration(limit));
  }
  // Normalise both: a client may send seconds and nanoseconds that are not a valid Duration.
  if (spec.has_budget()) *spec.mutable_budget() = to_proto(from_proto(spec.budget()));
  if (spec.has_timeout()) *spec.mutable_timeout() = to_proto(from_proto(spec.timeout()));
}

/// These PMUs take a path or a kernel address, which the daemon would use with its own rights.
void refuse_probes(const v1::RunSpec& spec) {
  const std::string events = fmt::format("{}", fmt::join(spec.events(), ","));
  for (const char* pmu : {"uprobe/", "kprobe/", "breakpoint/", "tracepoint/"}) {
    if (!boost::icontains(events, pmu)) continue;
    throw Failure(Failure::kInvalid,
                  "a shared daemon does not open {} events for other users; use --state-dir to "
                  "measure without it",
                  pmu);
  }
}

void check_detached(const v1::SubmitRequest& request, User user, const Limits& limits) {
  // A detached command runs as the daemon's user, whose rights no other user may borrow.
  if (user != geteuid()) {
    throw Failure(Failure::kInvalid,
                  "this daemon runs as uid {}, and detaches only that user's commands; leave out "
                  "--detach, or start a countersd of your own",
                  geteuid());
  }
  std::size_t bytes = 0;
  for (const std::string& variable : request.environment()) {
    bytes += variable.size() + 4;
    if (variable.find('\0') != std::string::npos) {
      throw Failure(Failure::kInvalid, "no environment variable can hold a zero byte");
    }
  }
  if (bytes > limits.environment_bytes) {
    throw Failure(Failure::kInvalid,
                  "the environment is past the limit of {} for a detached command",
                  format_size(limits.environment_bytes));
  }
}

}  // namespace

Demand admit_run(Context& context, User user, v1::Run& run) {
  check_durations(*run.mutable_spec(), context.options.limits.run_duration);
  const std::unique_ptr<engine::Workload> workload = engine::plan_workload(run.spec());
  *run.mutable_spec() = workload->spec;
  run.clear_cases();
  for (v1::Case& each : workload->cases()) *run.add_cases() = std::move(each);
  Demand demand = context.cores.admit(user, workload->spec.placement());
  demand.needs_balancing = demand.cores > 1 && !workload->pins_its_threads();
  demand.memory = workload->resident_bytes();
  if (demand.memory > 0) workload->check_memory(context.cores.memory_room());
  return demand;
}

Grant share_grant(const Grant& enclosing, const Demand& demand) {
  Grant shared{.cpus = demand.cpus, .siblings = enclosing.siblings};
  std::ranges::sort(shared.cpus);
  if (demand.cores > enclosing.cpus.size() || !std::ranges::includes(enclosing.cpus, shared.cpus)) {
    throw Failure(Failure::kInvalid,
                  "a run within a measured command shares its CPUs, which are {}; give the outer "
                  "run more with --cores or --cpu",
                  format_cpu_list(enclosing.cpus));
  }
  if (shared.cpus.empty()) {
    shared.cpus = enclosing.cpus;
    shared.cpus.resize(demand.cores);
  }
  return shared;
}

v1::Run make_run(const Context& context, User user, const v1::SubmitRequest& request) {
  const Limits& limits = context.options.limits;
  if (request.detach() && context.options.embedded) {
    throw Failure(Failure::kInvalid,
                  "--detach needs a daemon that outlives this command; start countersd, or "
                  "systemctl --user start countersd");
  }
  check_label(request.label());
  check_revision(request.revision());
  if (request.spec().ByteSizeLong() > limits.spec_bytes) {
    throw Failure(Failure::kInvalid, "the run's description is past the limit of {}",
                  format_size(limits.spec_bytes));
  }
  if (request.detach() && executes_commands(request.spec())) check_detached(request, user, limits);
  if (request.spec().has_sum() && user != geteuid()) refuse_probes(request.spec());
  v1::Run run;
  run.set_id(random_id());
  run.set_state(v1::QUEUED);
  run.set_label(request.label());
  run.set_version(COUNTERS_VERSION);
  *run.mutable_submitted() = current_time();
  *run.mutable_spec() = request.spec();
  if (request.has_revision()) *run.mutable_revision() = request.revision();
  return run;
}

}  // namespace counters::service
