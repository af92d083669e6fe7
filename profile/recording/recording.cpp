#include "profile/recording/recording.hpp"

#include "base/failure.hpp"
#include "engine/host/system_files.hpp"
#include "engine/sampling/pace.hpp"
#include "engine/simulation/simulation.hpp"
#include "engine/workloads/command/commands.hpp"
#include "profile/recording/sampling.hpp"
#include "profile/recording/warnings.hpp"
#include "proto/runs.hpp"

namespace counters::profile {
namespace {

constexpr std::int64_t kSurelySampledNs = 20'000'000;

class Recorder {
 public:
  Recorder(const engine::CommandPlan& plan, const engine::Place& place,
           const engine::CommandSetting& setting)
      : plan_(plan),
        commands_(plan, place, setting),
        can_translate_(engine::can_translate(setting.environment)) {
    for (const v1::Case& each : plan.cases()) {
      v1::Profile::Side& side = *outline().add_sides();
      side.set_name(each.name());
      side.set_command(parameter_of(each, "command"));
      recording_.sides.emplace_back();
    }
  }

  Recording simulate(const engine::ProgressSink& progress) && {
    outline().set_metric(kInstructions);
    outline().set_source(v1::SIMULATED);
    outline().set_scope(v1::USER);
    std::vector<engine::Simulation> simulations;
    std::string obstacles;
    // All sides need the same tool.
    if (can_translate_)
      simulations = simulate_sides(engine::simulate_with_translator, progress, obstacles);
    if (simulations.empty())
      simulations = simulate_sides(engine::simulate_with_valgrind, progress, obstacles);
    if (simulations.empty()) throw Failure(Failure::kWorkload, "{}", obstacles);
    outline().set_tool(simulations.front().tool);
    for (int index = 0; index < sides(); ++index) {
      const std::string& name = outline().sides(index).name();
      engine::Simulation& simulation = simulations[index];
      if (auto outside = simulation.by_address.extract("")) {
        std::uint64_t unplaced = 0;
        for (const auto& [address, count] : outside.mapped()) unplaced += count;
        if (unplaced > simulation.instructions / 10) {
          warn(outline(), "outside-text",
               name +
                   " spends much in code that is in no file, where a simulation has no names and "
                   "finds no loops; sample it instead");
        }
        simulation.by_address["[stubs and anonymous code]"] = std::move(outside.mapped());
      }
      add(index, {1, std::move(simulation.by_address)});
    }
    return std::move(recording_);
  }

  Recording sample(Sampler& sampler, const engine::ProgressSink& progress) && {
    engine::Schedule schedule = plan_.schedule();
    if (!plan_.spec.has_budget()) schedule.budget = engine::kCommandBudget * sides();
    if (!plan_.spec.has_warmup()) schedule.warmup = 1;  // It also tries the sampled event.
    progress("warming up", 0);
    for (std::uint32_t round = 0; round < schedule.warmup; ++round) {
      for (int index = 0; index < sides(); ++index) warm_up(sampler, index);
    }
    engine::Pace pace(schedule, sides(), engine::kFewestRounds);
    for (double rounds = 0; pace.share_done(rounds) < 1; ++rounds) {
      progress("sampling", pace.share_done(rounds));
      for (const std::size_t index : pace.next_order())
        sample_once(sampler, static_cast<int>(index));
    }
    for (int index = 0; index < sides(); ++index) {
      for (const v1::Warning& warning : commands_.warnings(index, outline().sides(index).name()))
        warn(outline(), warning.code().c_str(), warning.message());
    }
    outline().set_metric(sampler.event().is_cycles ? "cycles" : "cpu-clock");
    outline().set_unit(sampler.event().is_cycles ? "" : "ns");
    outline().set_source(v1::ESTIMATED);
    outline().set_scope(sampler.event().has_kernel ? v1::ALL : v1::USER);
    return std::move(recording_);
  }

 private:
  /// One pass for each side. If one fails there are none, and `obstacles` gains the reason.
  std::vector<engine::Simulation> simulate_sides(decltype(engine::simulate_with_valgrind)& tool,
                                                 const engine::ProgressSink& progress,
                                                 std::string& obstacles) {
    std::vector<engine::Simulation> simulations;
    for (int index = 0; index < sides(); ++index) {
      const std::string& name = outline().sides(index).name();
      progress("simulating " + name, static_cast<double>(index) / sides());
      simulations.push_back(
          tool(commands_.launcher(), commands_.prepare(index),
               {.ignores_failure = plan_.spec.command().ignore_failure(), .by_address = true}));
      // Now, since the next side's --prepare may replace them.
      for (const auto& [file, costs] : simulations.back().by_address) refuse_rewritten(file);
      if (!simulations.back().obstacle) continue;
      obstacles += (obstacles.empty() ? "cannot simulate " + name + ": " : "; and ") +
                   *simulations.back().obstacle;
      return {};
    }
    return simulations;
  }

  v1::Profile& outline() { return recording_.outline; }
  int sides() const { return static_cast<int>(commands_.size()); }

  Sampler::Sampled execute(Sampler& sampler, int index) {
    Sampler::Sampled sampled = sampler.sample(commands_.launcher(), commands_.prepare(index));
    commands_.check(index, sampled.end);
    return sampled;
  }

  void warm_up(Sampler& sampler, int index) {
    const Sampler::Sampled sampled = execute(sampler, index);
    if (sampled.execution.tally.empty() && sampled.end.outcome.usage.user_ns > kSurelySampledNs)
      sampler.fall_back_to_clock();
  }

  void sample_once(Sampler& sampler, int index) {
    Sampler::Sampled sampled = execute(sampler, index);
    commands_.keep(index, sampled.end);
    v1::Profile::Side& side = *outline().mutable_sides(index);
    side.set_lost_samples(side.lost_samples() + sampled.losses.samples);
    side.set_throttles(side.throttles() + sampled.losses.throttles);
    add(index, std::move(sampled.execution));
  }

  /// Names are read at the end, from what the files are then.
  void refuse_rewritten(const std::string& file) {
    std::error_code error;
    const auto written = std::filesystem::last_write_time(file, error);
    const auto [known, is_new] = contents_.try_emplace(file);
    if (error || (!is_new && known->second.first == written)) return;
    const std::size_t hash = std::hash<std::string>()(engine::read_text(file).value_or(""));
    if (std::exchange(known->second, {written, hash}).second == hash || is_new) return;
    throw Failure(Failure::kWorkload,
                  "{} changes between executions; give each side a file of its own", file);
  }

  void add(int index, Execution execution) {
    for (const auto& [file, costs] : execution.tally) refuse_rewritten(file);
    recording_.sides[index].push_back(std::move(execution));
    outline().mutable_sides(index)->set_executions(outline().sides(index).executions() + 1);
  }

  const engine::CommandPlan& plan_;
  engine::Commands commands_;
  bool can_translate_;
  Recording recording_;
  std::map<std::string, std::pair<std::filesystem::file_time_type, std::size_t>> contents_;
};

}  // namespace

Recording record(const engine::CommandPlan& plan, const engine::Place& place,
                 const engine::CommandSetting& setting, const engine::ProgressSink& progress) {
  if (plan.spec.simulate()) return Recorder(plan, place, setting).simulate(progress);
  Sampler sampler(place);
  return Recorder(plan, place, setting).sample(sampler, progress);
}

}  // namespace counters::profile
