#include "profile/recording/recording.hpp"

#include "base/failure.hpp"
#include "engine/host/system_files.hpp"
#include "engine/sampling/executor.hpp"
#include "engine/simulation/simulation.hpp"
#include "profile/recording/sampling.hpp"
#include "profile/recording/warnings.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::profile {
namespace {

constexpr std::chrono::seconds kBudgetOfASide{2};
constexpr std::int64_t kSurelySampledNs = 20'000'000;

class Recorder {
 public:
  Recorder(const engine::CommandPlan& plan, const engine::Place& place,
           const engine::CommandSetting& setting)
      : spec_(plan.spec), setting_(setting), launcher_(place, setting) {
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
    for (int index = 0; index < sides(); ++index) {
      const std::string& name = outline().sides(index).name();
      progress("simulating " + name, static_cast<double>(index) / sides());
      engine::Simulation simulation = engine::simulate(
          launcher_, prepared(index),
          {.ignores_failure = spec_.command().ignore_failure(), .by_address = true});
      if (simulation.obstacle)
        throw Failure(Failure::kWorkload, "cannot simulate {}: {}", name, *simulation.obstacle);
      if (auto outside = simulation.by_address.extract("")) {
        std::uint64_t unplaced = 0;
        for (const auto& [address, count] : outside.mapped()) unplaced += count;
        if (unplaced > simulation.instructions / 10) {
          warn(outline(), "outside-text",
               name +
                   " spends much outside any file's .text, where a simulation has no names and "
                   "finds no loops; sample it instead");
        }
        simulation.by_address["[stubs and anonymous code]"] = std::move(outside.mapped());
      }
      add(index, {1, std::move(simulation.by_address)});
    }
    return std::move(recording_);
  }

  Recording sample(Sampler& sampler, std::uint32_t most_rounds,
                   const engine::ProgressSink& progress) && {
    progress("warming up", 0);
    for (std::uint32_t left = spec_.has_warmup() ? spec_.warmup() : 1; left > 0; --left) {
      for (int index = 0; index < sides(); ++index) warm_up(sampler, index);
    }
    const Nanoseconds budget =
        spec_.has_budget() ? from_proto(spec_.budget()) : kBudgetOfASide * sides();
    const auto start = std::chrono::steady_clock::now();
    double done = 0;
    for (std::uint32_t round = 1; done < 1; ++round) {
      progress("sampling", done);
      // The sides take turns in going first.
      for (int turn = 0; turn < sides(); ++turn)
        sample_once(sampler, static_cast<int>((round + turn) % sides()));
      const double spent =
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start) / budget;
      const double rounds = round;
      done = spec_.has_repeat()
                 ? rounds / spec_.repeat()
                 : std::max(std::min(rounds / engine::kFewestRounds, spent), rounds / most_rounds);
    }
    outline().set_metric(sampler.event().is_cycles ? "cycles" : "cpu-clock");
    outline().set_unit(sampler.event().is_cycles ? "" : "ns");
    outline().set_source(v1::ESTIMATED);
    outline().set_scope(sampler.event().has_kernel ? v1::ALL : v1::USER);
    return std::move(recording_);
  }

 private:
  v1::Profile& outline() { return recording_.outline; }
  int sides() const { return spec_.command().commands_size(); }

  /// Executes the side's --prepare, which may make its program.
  engine::Launch prepared(int index) {
    const v1::CommandSpec& spec = spec_.command();
    const v1::Command& command = spec.commands(index);
    if (command.has_prepare())
      launcher_.execute_step("--prepare", {spec, command, command.prepare(), setting_});
    return {spec, command, command, setting_};
  }

  Sampler::Sampled execute(Sampler& sampler, int index) {
    const engine::Launch launch = prepared(index);
    Sampler::Sampled sampled = sampler.sample(launcher_, launch);
    const std::string& name = outline().sides(index).name();
    if (sampled.end.outcome.status != 0) {
      if (!spec_.command().ignore_failure())
        engine::report_bad_end(launch.display, sampled.end, " (--ignore-failure accepts that)");
      warn(outline(), "failures-ignored", name + " failed in executions that are in the figures");
    }
    if (sampled.end.outcome.stragglers > 0) {
      warn(outline(), "processes-left",
           name + " left processes running, which were ended after each execution");
    }
    return sampled;
  }

  void warm_up(Sampler& sampler, int index) {
    const Sampler::Sampled sampled = execute(sampler, index);
    if (sampled.execution.tally.empty() && sampled.end.outcome.usage.user_ns > kSurelySampledNs)
      sampler.fall_back_to_clock();
  }

  void sample_once(Sampler& sampler, int index) {
    Sampler::Sampled sampled = execute(sampler, index);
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

  const v1::RunSpec& spec_;
  const engine::CommandSetting& setting_;
  engine::Launcher launcher_;
  Recording recording_;
  std::map<std::string, std::pair<std::filesystem::file_time_type, std::size_t>> contents_;
};

}  // namespace

Recording record(const engine::CommandPlan& plan, const engine::Place& place,
                 const engine::CommandSetting& setting, const engine::ProgressSink& progress) {
  if (plan.spec.simulate()) return Recorder(plan, place, setting).simulate(progress);
  Sampler sampler(place);
  return Recorder(plan, place, setting).sample(sampler, plan.most_rounds, progress);
}

}  // namespace counters::profile
