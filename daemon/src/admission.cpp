#include "admission.hpp"

#include <random>

#include "engine/sum_plan.hpp"
#include "proto/failure.hpp"

namespace counters::service {
namespace {

std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

void check_durations(v1::RunSpec& spec, Nanoseconds limit) {
  if (std::max(from_proto(spec.budget()), from_proto(spec.timeout())) > limit) {
    throw Failure(v1::Error::INVALID,
                  "a run may take at most {} here; shorten its budget or timeout",
                  format_duration(limit));
  }
  // A message may hold seconds and nanoseconds that make no duration.
  if (spec.has_budget()) *spec.mutable_budget() = to_proto(from_proto(spec.budget()));
  if (spec.has_timeout()) *spec.mutable_timeout() = to_proto(from_proto(spec.timeout()));
}

}  // namespace

Demand admit_run(Context& context, User user, v1::Run& run) {
  check_durations(*run.mutable_spec(), context.options.limits.run_duration);
  const engine::SumPlan plan(run.spec());
  Demand demand = context.cores.admit(user, plan.spec.placement());
  plan.check_memory(context.cores.memory_room());
  demand.memory = plan.resident_bytes();
  *run.mutable_spec() = plan.spec;
  run.clear_cases();
  for (v1::Case& each : plan.cases()) *run.add_cases() = std::move(each);
  return demand;
}

v1::Run make_run(const Context& context, const v1::SubmitRequest& request) {
  const Limits& limits = context.options.limits;
  if (request.detach() && context.options.embedded) {
    throw Failure(v1::Error::INVALID,
                  "--detach needs a daemon that outlives this command; start countersd, or "
                  "systemctl --user start countersd");
  }
  if (request.label().size() > limits.label_bytes ||
      printable(request.label()) != request.label()) {
    throw Failure(v1::Error::INVALID, "a label has at most {} bytes, and no control characters",
                  limits.label_bytes);
  }
  if (request.spec().ByteSizeLong() > limits.spec_bytes) {
    throw Failure(v1::Error::INVALID, "the run's description is past the limit of {}",
                  format_size(limits.spec_bytes));
  }
  v1::Run run;
  run.set_id(random_id());
  run.set_state(v1::QUEUED);
  run.set_label(request.label());
  run.set_version(COUNTERS_VERSION);
  *run.mutable_submitted() = current_time();
  *run.mutable_spec() = request.spec();
  return run;
}

}  // namespace counters::service
