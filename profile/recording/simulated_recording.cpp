#include <fcntl.h>

#include "base/failure.hpp"
#include "engine/simulation/simulation.hpp"
#include "engine/workloads/command/commands.hpp"
#include "profile/recording/recorders.hpp"
#include "profile/recording/warnings.hpp"

namespace counters::profile {
namespace {

Execution execution_of(const engine::Simulation& simulation, const std::string& name,
                       Recording& recording) {
  Execution execution;
  ThreadTally& tally = execution.threads.emplace_back();
  Modules& modules = recording.reader->modules;
  std::uint64_t unplaced = 0;
  for (const auto& [path, counts] : simulation.by_address) {
    Module& module =
        path.empty()
            ? modules.named("[stubs and anonymous code]")
            : modules.of_file(path, {Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)), path});
    for (const auto& [address, count] : counts) {
      tally.samples[execution.stacks.push(kEmptyStack, {&module, address})] += count;
      if (path.empty()) unplaced += count;
    }
  }
  if (unplaced > simulation.instructions / 10) {
    warn(recording.outline, "outside-text",
         name +
             " spends much in code that is in no file, where a simulation has no names and finds "
             "no loops; sample it instead");
  }
  return execution;
}

/// One pass for each side. If one fails the result is empty, and `obstacles` gains the reason.
std::optional<Recording> simulate_with(decltype(engine::simulate_with_valgrind)& tool,
                                       const engine::CommandPlan& plan, engine::Commands& commands,
                                       const engine::ProgressSink& progress,
                                       std::string& obstacles) {
  Recording recording;
  recording.outline.set_metric(kInstructions);
  recording.outline.set_source(v1::SIMULATED);
  recording.outline.set_scope(v1::USER);
  for (const v1::Case& each : plan.cases()) {
    const int side = recording.outline.sides_size();
    recording.add_side(each.name()).set_command(parameter_of(each, "command"));
    progress("simulating " + each.name(), side / static_cast<double>(commands.size()));
    const engine::Simulation simulation =
        tool(commands.launcher(), commands.prepare(side),
             {.ignores_failure = plan.spec.command().ignore_failure(), .by_address = true});
    if (simulation.obstacle) {
      obstacles += (obstacles.empty() ? "cannot simulate " + each.name() + ": " : "; and ") +
                   *simulation.obstacle;
      return std::nullopt;
    }
    recording.outline.set_tool(simulation.tool);
    recording.add(side, execution_of(simulation, each.name(), recording));
  }
  return recording;
}

}  // namespace

Recording simulate_commands(const engine::CommandPlan& plan, const engine::Place& place,
                            const engine::CommandSetting& setting,
                            const engine::ProgressSink& progress) {
  engine::Commands commands(plan, place, setting);
  std::optional<Recording> recording;
  std::string obstacles;
  // All sides need the same tool.
  if (engine::can_translate(setting.environment))
    recording =
        simulate_with(engine::simulate_with_translator, plan, commands, progress, obstacles);
  if (!recording)
    recording = simulate_with(engine::simulate_with_valgrind, plan, commands, progress, obstacles);
  if (!recording) throw Failure(Failure::kWorkload, "{}", obstacles);
  return std::move(*recording);
}

}  // namespace counters::profile
