#include "engine/plan_workload.hpp"

#include "base/failure.hpp"
#include "engine/workloads/command/command_plan.hpp"
#include "engine/workloads/suite/suite_plan.hpp"
#include "engine/workloads/sum/sum_plan.hpp"

namespace counters::engine {

std::unique_ptr<Workload> plan_workload(const v1::RunSpec& request) {
  switch (request.workload_case()) {
    case v1::RunSpec::kSum:
      return std::make_unique<SumPlan>(request);
    case v1::RunSpec::kCommand:
      return std::make_unique<CommandPlan>(request);
    case v1::RunSpec::kSuite:
      return std::make_unique<SuitePlan>(request);
    case v1::RunSpec::kImported:
    case v1::RunSpec::kObserved:
    case v1::RunSpec::WORKLOAD_NOT_SET:
      break;
  }
  throw Failure(Failure::kInvalid, "the run names no workload: a sum, a command or a suite");
}

}  // namespace counters::engine
