#include "engine/workloads/command/command_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "base/command_line.hpp"
#include "base/failure.hpp"
#include "counters/counters.hpp"
#include "engine/workloads/spec_checks.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::engine {
namespace {

constexpr std::size_t kLongestName = 200;
constexpr std::chrono::seconds kComparisonBudget{10};  // For each command but the first.
constexpr std::chrono::seconds kBuildBudget{3};

void refuse_zero_byte(const std::string& bytes) {
  if (bytes.find('\0') == std::string::npos) return;
  throw Failure(Failure::kInvalid, "no argument or path can hold a zero byte");
}

void check_directory(const std::string& directory) {
  if (directory.starts_with('/')) return;
  throw Failure(Failure::kInvalid, "a command's directory must be an absolute path");
}

void complete_step(v1::Command& step);

void complete_command(v1::Command& command) {
  if (command.arguments().empty() || command.arguments(0).empty()) {
    throw Failure(Failure::kInvalid, "the command is empty");
  }
  if (command.name().size() > kLongestName || !is_plain_text(command.name())) {
    throw Failure(Failure::kInvalid, "a name has at most {} bytes, and no control characters",
                  kLongestName);
  }
  std::ranges::for_each(command.arguments(), refuse_zero_byte);
  command.set_display(quote_command(command.arguments()));
  refuse_zero_byte(command.directory() + command.input());
  for (const std::string& variable : command.environment()) refuse_zero_byte(variable);
  if (!command.directory().empty()) check_directory(command.directory());
  check_revision(command.revision());
  if (command.has_prepare()) complete_step(*command.mutable_prepare());
  if (command.has_setup()) complete_step(*command.mutable_setup());
  if (command.has_cleanup()) complete_step(*command.mutable_cleanup());
}

void complete_step(v1::Command& step) {
  step.clear_prepare();
  step.clear_setup();
  step.clear_cleanup();
  complete_command(step);
}

void check_output(const v1::CommandSpec& workload) {
  if (workload.output() >= v1::OUTPUT_UNSPECIFIED && workload.output() <= v1::TO_FILE &&
      (workload.output() == v1::TO_FILE) != workload.output_file().empty()) {
    return;
  }
  throw Failure(Failure::kInvalid,
                "the output goes to a pipe, to null, or to a file that is named");
}

void check_harness(const v1::HarnessSpec& harness) {
  if (!v1::Harness_IsValid(harness.kind()))
    throw Failure(Failure::kInvalid, "the harness is not known");
  if (harness.shard() >= std::max(harness.shards(), 1U))
    throw Failure(Failure::kInvalid, "the shard is none of the shards");
  if (harness.has_slice() && from_proto(harness.slice()).count() <= 0)
    throw Failure(Failure::kInvalid, "a slice must be longer than zero");
}

void complete_cores(v1::Placement& placement) {
  placement.set_automatic(placement.cpus().empty() &&
                          (placement.cores() == 0 || placement.automatic()));
  if (placement.automatic()) placement.set_cores(1);
}

const std::string& input_of(const v1::CommandSpec& workload, const v1::Command& command) {
  return command.input().empty() ? workload.input() : command.input();
}

/// What was set for the command, besides its arguments.
void add_parameters(const v1::CommandSpec& workload, const v1::Command& command, v1::Case& named) {
  auto& parameters = *named.mutable_parameters();
  parameters["command"] = command.has_shown_as() ? command.shown_as() : command.display();
  for (const auto& [placeholder, value] : command.settings())
    parameters[std::string(kSettingPrefix) + placeholder] = value;
  const std::string& input = input_of(workload, command);
  if (!input.empty()) parameters["input"] = quote_argument(input);
  // That of a build names the product's temporary file.
  if (command.has_prepare() && !workload.has_builds())
    parameters["prepare"] = command.prepare().display();
  for (const std::string& variable : command.environment()) {
    const std::size_t equals = variable.find('=');
    parameters[std::string(kVariablePrefix) + printable(variable.substr(0, equals))] =
        printable(variable.substr(equals + 1));
  }
}

void check_share(const char* what, double share) {
  if (std::isfinite(share) && share >= 0) return;
  throw Failure(Failure::kInvalid, "{} must be 0 or more", what);
}

/// Returns `events` with what the deciding metric needs. Sets `unknown` if it is no metric of ours.
std::string complete_comparison(v1::CompareSpec& compare, std::string events,
                                std::optional<std::string>& unknown) {
  if (compare.metric().empty()) compare.set_metric(kWallTime);
  compare.set_margin(margin_of(compare));
  check_share("the margin", compare.margin());
  check_share("the limit of --fail-above", compare.fail_above());
  const MetricTraits& traits = traits_of(compare.metric());
  if (traits.origin == MetricTraits::kEveryRun || traits.origin == MetricTraits::kTranslated ||
      traits.origin == MetricTraits::kOfSet) {
    return events;
  }
  const std::vector<std::string> listed = event_names(events);
  if (std::ranges::count(listed, compare.metric()) > 0) return events;
  std::vector<std::string> needed;
  try {
    needed = event_names(is_quotient(compare.metric())
                             ? fmt::format("{},{}", traits.denominator, traits.numerator)
                             : compare.metric());
  } catch (const Error& error) {
    std::vector<std::string_view> own;
    for (const MetricTraits& each : known_metrics()) {
      if (each.origin != MetricTraits::kEvent && each.origin != MetricTraits::kSomeRuns &&
          each.set.empty())
        own.push_back(each.name);
    }
    unknown =
        fmt::format("the metric is none of {} or an event: {}", fmt::join(own, ", "), error.what());
    return events;
  }
  if (!is_quotient(compare.metric()) && needed != std::vector{compare.metric()}) {
    throw Failure(Failure::kInvalid, "one metric decides, not '{}'", compare.metric());
  }
  for (const std::string& name : needed) {
    if (std::ranges::count(listed, name) == 0) events = with_event(events, name);
  }
  return events;
}

}  // namespace

void set_output(const std::string& choice, v1::CommandSpec& workload) {
  workload.set_output(v1::TO_FILE);
  if (choice == "pipe") workload.set_output(v1::TO_PIPE);
  if (choice == "null" || choice == "/dev/null") workload.set_output(v1::TO_NULL);
  workload.set_output_file(workload.output() == v1::TO_FILE ? choice : "");
  check_output(workload);
}

CommandPlan::CommandPlan(v1::RunSpec request, std::uint32_t benchmarks)
    : Workload(std::move(request)), suite_size(benchmarks) {
  v1::CommandSpec& workload = *spec.mutable_command();
  const int count = workload.commands_size();
  if (workload.has_compare() ? count < (workload.has_builds() ? 1 : 2) || count > kMaxCommands
                             : count != 1) {
    throw Failure(Failure::kInvalid, "a run takes one command, and a comparison 2 to {}",
                  kMaxCommands);
  }
  for (const v1::Build& build : workload.builds().builds()) {
    if (build.side() < std::uint32_t(count)) continue;
    throw Failure(Failure::kInvalid, "a build's side is none of the commands");
  }
  for (v1::Command& command : *workload.mutable_commands()) complete_command(command);
  refuse_zero_byte(workload.directory() + workload.input() + workload.output_file());
  check_directory(workload.directory());
  check_output(workload);
  complete_cores(*spec.mutable_placement());
  const std::string_view set = traits_of(workload.compare().metric()).set;
  if (!set.empty() && std::ranges::count(spec.metrics(), set) == 0)
    spec.add_metrics(std::string(set));
  events = complete_events(spec);
  if (workload.has_compare()) {
    events = complete_comparison(*workload.mutable_compare(), events, unknown_metric);
    workload.mutable_compare()->set_suite_size(suite_size);
  }
  check_harness(workload.harness());
  if (workload.harness().kind() == v1::NO_HARNESS) refuse_harness_options();
  if (spec.no_simulate() && (spec.simulate() || traits_of(workload.compare().metric()).origin ==
                                                    MetricTraits::kTranslated)) {
    throw Failure(Failure::kInvalid, "--no-simulate does not go with {}",
                  spec.simulate()
                      ? "--simulate"
                      : "the metric " + workload.compare().metric() + ", which is simulated");
  }
  check_repetitions(spec, events, std::size_t{suite_size} * count);
  most_rounds = most_samples(events) / suite_size / count;
}

void CommandPlan::refuse_harness_options() const {
  if (unknown_metric) throw Failure(Failure::kInvalid, "{}", *unknown_metric);
  const v1::HarnessSpec& harness = spec.command().harness();
  if (harness.cases().empty() && !harness.has_only()) return;
  throw Failure(Failure::kInvalid,
                "--case does not apply, as the command is no harness and there is no --suite");
}

Schedule CommandPlan::schedule() const {
  const int commands = spec.command().commands_size();
  const bool is_once = commands == 1 && spec.repeat() == 1;
  Schedule schedule{.budget = commands > 1 ? kComparisonBudget * (commands - 1) : kCommandBudget,
                    .most_rounds = std::min(kMaxRepeat, most_rounds),
                    .warmup = spec.has_warmup() ? spec.warmup()
                              : is_once         ? 0
                                                : 1,
                    .spares_long_samples = commands == 1,
                    .is_warmup_optional = !spec.has_warmup(),
                    .seed = std::random_device()()};
  if (spec.command().has_builds() && commands > 1) {
    schedule.budget = kBuildBudget * commands;
    schedule.least_share = 1.0 / 3;  // A verdict against the first is too little for a ranking.
  }
  if (spec.has_repeat()) schedule.repeat = spec.repeat();
  if (spec.has_budget()) schedule.budget = from_proto(spec.budget());
  return schedule;
}

std::vector<v1::Case> CommandPlan::cases() const {
  std::vector<v1::Case> named;
  std::set<std::string> taken;
  for (const v1::Command& command : spec.command().commands()) {
    v1::Case& each = named.emplace_back();
    const bool has_name = !command.name().empty();
    const std::string& input = input_of(spec.command(), command);
    const std::string line =
        command.display() + (input.empty() ? "" : " < " + quote_argument(input));
    const std::string name = has_name ? command.name() : shortened(line, kLongestName);
    const std::string key =
        has_name ? name : line + " in " + quote_argument(spec.command().directory());
    // A command may be compared with itself.
    std::string suffix;
    for (int use = 2; !taken.insert(name + suffix).second; ++use)
      suffix = fmt::format(" ({})", use);
    each.set_name(name + suffix);
    each.set_key((command.key().empty() ? key : command.key()) + suffix);
    add_parameters(spec.command(), command, each);
    each.set_side(static_cast<std::uint32_t>(named.size() - 1));
    (*each.mutable_parameters())["side"] = std::to_string(named.size());
    if (command.has_revision()) *each.mutable_revision() = command.revision();
  }
  return named;
}

}  // namespace counters::engine
