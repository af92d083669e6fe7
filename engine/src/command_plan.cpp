#include "engine/command_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "counters/counters.hpp"
#include "proto/command_line.hpp"
#include "proto/failure.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"
#include "spec_checks.hpp"

namespace counters::engine {
namespace {

constexpr std::size_t kLongestName = 200;

void refuse_zero_byte(const std::string& bytes) {
  if (bytes.find('\0') == std::string::npos) return;
  throw Failure(v1::Error::INVALID, "no argument or path can hold a zero byte");
}

void check_directory(const std::string& directory) {
  if (directory.starts_with('/')) return;
  throw Failure(v1::Error::INVALID, "a command's directory must be an absolute path");
}

void complete_step(v1::Command& step);

void complete_command(v1::Command& command) {
  if (command.arguments().empty() || command.arguments(0).empty()) {
    throw Failure(v1::Error::INVALID, "the command is empty");
  }
  if (command.name().size() > kLongestName || !is_plain_text(command.name())) {
    throw Failure(v1::Error::INVALID, "a name has at most {} bytes, and no control characters",
                  kLongestName);
  }
  std::ranges::for_each(command.arguments(), refuse_zero_byte);
  command.set_display(quote_command(command));
  refuse_zero_byte(command.directory() + command.input());
  for (const std::string& variable : command.environment()) refuse_zero_byte(variable);
  if (!command.directory().empty()) check_directory(command.directory());
  check_revision(command.revision());
  if (command.has_prepare()) complete_step(*command.mutable_prepare());
  if (command.has_setup()) complete_step(*command.mutable_setup());
}

void complete_step(v1::Command& step) {
  step.clear_prepare();
  step.clear_setup();
  complete_command(step);
}

void check_share(const char* what, double share) {
  if (std::isfinite(share) && share >= 0) return;
  throw Failure(v1::Error::INVALID, "{} must be 0 or more", what);
}

/// Returns `events` with what the deciding metric needs.
std::string complete_comparison(v1::CompareSpec& compare, std::string events) {
  if (compare.metric().empty()) compare.set_metric(kWallTime);
  compare.set_margin(margin_of(compare));
  check_share("the margin", compare.margin());
  check_share("the limit of --fail-above", compare.fail_above());
  const std::vector<std::string> own{kWallTime, kUserTime, kSystemTime, kMaxRss, kFrequency};
  if (std::ranges::count(own, compare.metric()) > 0) return events;
  const std::vector<std::string> listed = event_names(events);
  if (std::ranges::count(listed, compare.metric()) > 0) return events;
  std::vector<std::string> needed;
  try {
    needed = event_names(compare.metric() == kIpc ? "cycles,instructions" : compare.metric());
  } catch (const Error& error) {
    throw Failure(v1::Error::INVALID, "the metric is none of {}, ipc or an event: {}",
                  fmt::join(own, ", "), error.what());
  }
  if (compare.metric() != kIpc && needed != std::vector{compare.metric()}) {
    throw Failure(v1::Error::INVALID, "one metric decides, not '{}'", compare.metric());
  }
  for (const std::string& name : needed) {
    if (std::ranges::count(listed, name) == 0) events = with_event(events, name);
  }
  return events;
}

}  // namespace

CommandPlan::CommandPlan(v1::RunSpec request, std::uint32_t suite_size) : spec(std::move(request)) {
  v1::CommandSpec& workload = *spec.mutable_command();
  const int count = workload.commands_size();
  if (workload.has_compare() ? count < (workload.has_builds() ? 1 : 2) || count > kMaxCommands
                             : count != 1) {
    throw Failure(v1::Error::INVALID, "a run takes one command, and a comparison 2 to {}",
                  kMaxCommands);
  }
  for (const v1::Build& build : workload.builds().builds()) {
    if (build.side() < std::uint32_t(count)) continue;
    throw Failure(v1::Error::INVALID, "a build's side is none of the commands");
  }
  for (v1::Command& command : *workload.mutable_commands()) complete_command(command);
  refuse_zero_byte(workload.directory() + workload.input());
  check_directory(workload.directory());
  if (spec.placement().cpus().empty() && spec.placement().cores() == 0) {
    spec.mutable_placement()->set_cores(1);
  }
  events = complete_events(spec);
  if (workload.has_compare()) {
    events = complete_comparison(*workload.mutable_compare(), events);
    workload.mutable_compare()->set_suite_size(suite_size);
  }
  check_repetitions(spec, events, std::size_t{suite_size} * count);
  most_rounds = most_samples(events) / suite_size / count;
}

std::vector<v1::Case> CommandPlan::cases() const {
  std::vector<v1::Case> named;
  std::set<std::string> taken;
  for (const v1::Command& command : spec.command().commands()) {
    v1::Case& each = named.emplace_back();
    const bool has_name = !command.name().empty();
    const std::string name = has_name ? command.name() : shortened(command.display(), kLongestName);
    const std::string key =
        has_name ? name : command.display() + " in " + quote_argument(spec.command().directory());
    // A command may be compared with itself.
    std::string suffix;
    for (int use = 2; !taken.insert(name + suffix).second; ++use)
      suffix = fmt::format(" ({})", use);
    each.set_name(name + suffix);
    each.set_key((command.key().empty() ? key : command.key()) + suffix);
    (*each.mutable_parameters())["command"] = command.display();
    (*each.mutable_parameters())["side"] = std::to_string(named.size());
    for (const auto& [placeholder, value] : command.settings()) {
      (*each.mutable_parameters())["set." + placeholder] = value;
    }
    if (command.has_revision()) *each.mutable_revision() = command.revision();
  }
  return named;
}

SuitePlan::SuitePlan(v1::RunSpec request) : spec(std::move(request)) {
  auto& parts = *spec.mutable_suite()->mutable_benchmarks();
  const int sides = std::max(spec.suite().sides_size(), 1);
  if (parts.empty() || parts.size() > kMaxSuiteCommands / sides) {
    throw Failure(v1::Error::INVALID, "a suite has 1 to {} commands, over all its sides",
                  kMaxSuiteCommands);
  }
  for (v1::RunSpec& part : parts) {
    const std::string name = part.command().benchmark();
    *part.mutable_placement() = spec.placement();
    part.set_strict(spec.strict());
    try {
      if (part.command().commands_size() != sides) {
        throw Failure(v1::Error::INVALID, "it needs a command for each of the suite's sides");
      }
      part = benchmarks.emplace_back(part, parts.size()).spec;
    } catch (const Failure& failure) {
      throw Failure(failure.code(), "benchmark {}: {}", name, failure.what());
    }
  }
  *spec.mutable_placement() = parts[0].placement();
}

std::vector<v1::Case> SuitePlan::cases() const {
  std::vector<v1::Case> named;
  for (const CommandPlan& benchmark : benchmarks) {
    std::ranges::move(benchmark.cases(), std::back_inserter(named));
  }
  return named;
}

}  // namespace counters::engine
