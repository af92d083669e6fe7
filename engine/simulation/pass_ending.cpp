#include "engine/simulation/pass_ending.hpp"

#include "base/failure.hpp"
#include "engine/process/tool.hpp"

namespace counters::engine {

bool has_gone_wrong(const Launcher::Execution& pass, const SimulationOptions& options) {
  if (options.real == nullptr) return pass.outcome.status != 0 && !options.ignores_failure;
  return pass.outcome.status != options.real->outcome.status ||
         (options.real->error_tail.empty() && !pass.error_tail.empty());
}

std::string describe_ending(const char* tool, const Launcher::Execution& pass) {
  const std::string tail = pass.error_tail.substr(0, pass.error_tail.find_last_not_of('\n') + 1);
  return fmt::format("under {} it {}{}{}", tool, describe_status(pass.outcome.status),
                     tail.empty() ? "" : ", and wrote: ",
                     shortened(printable(tail.substr(tail.rfind('\n') + 1)), 200));
}

}  // namespace counters::engine
