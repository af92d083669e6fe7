// Counts with counters-translator.
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "base/failure.hpp"
#include "engine/metrics/command_evidence.hpp"
#include "engine/process/spawn.hpp"
#include "engine/process/tool.hpp"
#include "engine/simulation/ledger_file.hpp"
#include "engine/simulation/pass_ending.hpp"
#include "proto/metrics.hpp"
#include "translator/disguise.hpp"

namespace counters::engine {
namespace {

Path translator_program() { return helper_program("counters-translator"); }

Launch under_translator(Launch launch, const LedgerFile& ledger) {
  const std::string program = std::exchange(launch.program, translator_program());
  launch.arguments.insert(launch.arguments.begin(), {launch.program, ledger.path(), program});
  if (find_variable(launch.environment, "COUNTERS_REGIONS_EVENTS"))
    set_variable(launch.environment, "COUNTERS_REGIONS_EVENTS=instructions");
  std::ranges::for_each(launch.environment, translator::disguise);
  return launch;
}

}  // namespace

bool can_translate(const std::vector<std::string>& environment) {
  return find_variable(environment, "COUNTERS_SIMULATOR") != kValgrind &&
         access(translator_program().c_str(), X_OK) == 0;
}

Simulation simulate_with_translator(Launcher& launcher, const Launch& launch,
                                    const SimulationOptions& options) {
  const LedgerFile ledger(options.by_address);
  Launch translated = under_translator(launch, ledger);
  translated.patience = options.patience;
  Launcher::Execution execution = launcher.execute(translated, [](pid_t) {});
  if (execution.has_hung)
    return {
        fmt::format("under the translator it had not ended after {}",
                    format_duration(std::chrono::ceil<std::chrono::seconds>(*options.patience)))};
  Simulation total = ledger.read();
  if (total.obstacle) return total;
  if (!ledger.was_opened() || has_gone_wrong(execution, options))
    return {describe_ending("the translator", execution)};
  total.cpu_ns = cpu_ns_of(execution.outcome);
  total.region_lines = std::move(execution.regions).value_or("");
  return total;
}

}  // namespace counters::engine
