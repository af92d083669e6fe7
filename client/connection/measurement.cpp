#include "client/connection/measurement.hpp"

#include "client/connection/interruption.hpp"
#include "client/connection/leased_work.hpp"
#include "engine/plan_workload.hpp"
#include "engine/process/tool.hpp"
#include "proto/errors.hpp"
#include "proto/times.hpp"

namespace counters::client {

std::vector<std::string> own_environment_with(const Variables& variables) {
  std::vector<std::string> environment = engine::own_environment();
  for (const std::string& variable : variables) engine::set_variable(environment, variable);
  return environment;
}

v1::Run measure(const remote::Measurement& measurement, const Arguments& arguments, Link& link) {
  const v1::RunSpec& spec = measurement.spec();
  const google::protobuf::Timestamp started = current_time();
  v1::Run run;
  try {
    const std::unique_ptr<engine::Workload> workload =
        spec.has_command()
            ? std::make_unique<engine::CommandPlan>(spec, std::max(measurement.suite_size(), 1U))
            : engine::plan_workload(spec);
    work_under_lease(workload->spec, arguments, link,
                     [&](auto& cores, engine::CommandSetting setting, const auto& progress) {
                       setting.only_steers = measurement.only_steers();
                       if (measurement.has_patience())
                         setting.lease_duration =
                             std::min(setting.lease_duration, from_proto(measurement.patience()));
                       run = workload->measure(cores, setting, progress);
                     });
  } catch (const Failure& failure) {
    if (was_interrupted()) throw;
    run.Clear();
    run.set_state(v1::FAILED);
    *run.mutable_error() = to_error(failure);
    // As in a suite, a benchmark that times out fails alone.
    if (failure.code() == Failure::kTimeout) run.mutable_error()->set_code(v1::Error::WORKLOAD);
  }
  *run.mutable_started() = started;
  return run;
}

}  // namespace counters::client
