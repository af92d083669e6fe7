#include "engine/workloads/command/commands.hpp"

#include <fmt/format.h>

#include "engine/process/tool.hpp"
#include "engine/workloads/command/fingerprint.hpp"
#include "proto/runs.hpp"

namespace counters::engine {

Commands::Commands(const CommandPlan& plan, const Place& place, const CommandSetting& setting,
                   std::vector<std::string> variables)
    : spec_(plan.spec.command()),
      setting_(setting),
      has_automatic_cores_(plan.spec.placement().automatic()),
      variables_(std::move(variables)),
      launcher_(place, setting) {
  for (const v1::Command& command : spec_.commands()) {
    Side& side = sides_.emplace_back();
    if (command.has_prepare()) side.prepare.emplace(spec_, command, command.prepare(), setting);
  }
}

const Launch& Commands::prepare(std::size_t side) {
  Side& own = sides_[side];
  if (own.prepare)
    own.stragglers += launcher_.execute_step("--prepare", *own.prepare).outcome.stragglers;
  return launch(side);
}

const Launch& Commands::launch(std::size_t side) {
  std::optional<Launch>& launch = sides_[side].command;
  if (launch) return *launch;
  const v1::Command& command = spec_.commands(static_cast<int>(side));
  launch.emplace(spec_, command, command, setting_);
  if (spec_.has_builds()) launch->display = "the program of " + command.name();
  for (const std::string& variable : variables_) set_variable(launch->environment, variable);
  return *launch;
}

void Commands::check(std::size_t side, const Launcher::Execution& execution) {
  if (execution.outcome.status == 0 || spec_.ignore_failure()) return;
  report_bad_end(launch(side).display, execution, " (--ignore-failure accepts that)");
}

void Commands::keep(std::size_t side, const Launcher::Execution& execution) {
  sides_[side].failures += execution.outcome.status != 0 ? 1 : 0;
  sides_[side].stragglers += execution.outcome.stragglers;
}

void Commands::add_conditions(std::size_t side, v1::Case& measured) {
  v1::Conditions& conditions = *measured.mutable_conditions();
  conditions.set_output(
      std::max(spec_.output(), setting_.output < 0 ? v1::TO_PIPE : v1::TO_CLIENT));
  conditions.set_automatic_cores(has_automatic_cores_);
  const Fingerprint fingerprint = fingerprint_of(launch(side), spec_.commands(int(side)));
  conditions.set_fingerprint(fingerprint.digest);
  conditions.set_own_executable(fingerprint.is_own_executable);
  for (const std::string& name : spec_.variables()) {
    const std::optional<std::string> value = find_variable(setting_.environment, name);
    if (!value) continue;
    measured.mutable_parameters()->insert(
        {std::string(kVariablePrefix) + name, digest_of_variable(*value)});
  }
}

std::vector<v1::Warning> Commands::warnings(std::size_t side, const std::string& name) const {
  std::vector<v1::Warning> found;
  const auto warn = [&](const char* code, const std::string& message) {
    found.emplace_back().set_code(code);
    found.back().set_message(message);
  };
  const Side& own = sides_[side];
  if (own.failures > 0) {
    warn("failures-ignored",
         fmt::format("{} failed in {} executions, which are in the figures", name, own.failures));
  }
  if (own.stragglers > 0) {
    warn("processes-left",
         fmt::format("{} left {} processes running, which were ended after each execution", name,
                     own.stragglers));
  }
  return found;
}

}  // namespace counters::engine
