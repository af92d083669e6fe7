#include <cmath>

#include "exchange/importing/lines.hpp"
#include "exchange/json/parameters.hpp"
#include "exchange/json/readers.hpp"
#include "proto/runs.hpp"

namespace counters::exchange {
namespace {

/// The list `name`, which has one value per execution. Empty if this version of hyperfine does not
/// write it.
std::optional<JsonElements> per_execution(const JsonObject& result, std::string_view name) {
  const JsonValue* list = result.find(name);
  if (list == nullptr) return std::nullopt;
  JsonElements values(*list);
  const std::size_t count = values.count();
  const std::size_t executions = JsonElements(result.at("times")).count();
  if (count == executions) return values;
  throw Malformed(list->line, "\"{}\" has {} values, but \"times\" has {}", name, count,
                  executions);
}

void check_exit_codes(const JsonObject& result, ImportedCase& of) {
  std::optional<JsonElements> codes = per_execution(result, "exit_codes");
  if (!codes) return;
  std::string first;
  std::size_t failed = 0, executions = 0;
  for (; const JsonValue* code = codes->next(); ++executions) {
    if (!code->is_null() && code->number() == 0) continue;
    if (failed++ == 0) first = code->is_null() ? "a signal" : fmt::format("status {}", code->json);
  }
  if (failed == 0) return;
  of.fail(fmt::format("failed with {} in {} of {} executions", first, failed, executions));
}

/// An upper bound only: hyperfine reads peak memory from getrusage(RUSAGE_CHILDREN), which never
/// falls.
analysis::Figure peak_memory_figure() {
  analysis::Figure figure = imported_figure(kMaxRss, "bytes", 0);
  figure.is_upper_bound = true;
  figure.note = "only an upper bound: hyperfine gives the peak of all that it has executed so far";
  return figure;
}

void add_executions(const JsonObject& result, ImportedCase& to) {
  JsonElements times(result.at("times"));
  std::optional<JsonElements> memory = per_execution(result, "memory_usage_byte");
  std::vector figures{imported_figure(kWallTime, "ns", 0)};
  if (memory) figures.push_back(peak_memory_figure());
  std::size_t executions = 0, zeros = 0;
  for (; const JsonValue* time = times.next(); ++executions) {
    figures.front().value = time->amount(1e9);
    if (figures.front().value == 0) ++zeros;
    if (memory) figures.back().value = memory->next()->amount();
    to.add_sample(1, figures, time->line);
  }
  if (executions == 0) throw Malformed(result.at("times").line, "\"times\" is empty");
  // The median is 0, which is impossible for a process. Discard all times, because keeping only
  // those above 0 would bias the result upwards.
  if (2 * zeros > executions) {
    to.dismiss_times(INFINITY,
                     "hyperfine subtracted the shell's start-up time and nothing was left; run it "
                     "with --shell=none");
  }
}

void add_mean_time(const JsonValue* seconds, const char* name, v1::Scope scope, ImportedCase& to) {
  if (seconds == nullptr) return;
  analysis::Figure figure = imported_figure(name, "ns", seconds->amount(1e9));
  figure.scope = scope;
  figure.note = "hyperfine gives only the mean of its executions";
  to.add_summary(figure, seconds->line);
}

void read_hyperfine_result(const JsonObject& result, bool shares_name, ImportedRun& run) {
  const JsonValue& command = result.at("command");
  // An empty command measures the shell.
  std::string name = command.text().empty() ? "''" : command.text();
  const std::map<std::string, std::string> parameters = parameters_in(result.find("parameters"));
  if (shares_name) name = with_parameters(name, parameters);
  ImportedCase& added = run.add_case(name, name, command.line);
  for (const auto& [key, value] : parameters) added.set_parameter(key, value);
  add_executions(result, added);
  add_mean_time(result.find("user"), kUserTime, v1::USER, added);
  add_mean_time(result.find("system"), kSystemTime, v1::KERNEL, added);
  check_exit_codes(result, added);
}

}  // namespace

v1::Run read_hyperfine(const JsonObject& document, ValueBudget& budget) {
  ImportedRun run("hyperfine", budget);
  std::map<std::string, int> uses;
  for (JsonElements results(document.at("results")); const JsonValue* each = results.next();) {
    ++uses[JsonObject(*each).at("command").text()];
  }
  for (JsonElements results(document.at("results")); const JsonValue* each = results.next();) {
    const JsonObject result(*each);
    read_hyperfine_result(result, uses[result.at("command").text()] > 1, run);
  }
  return run.finish();
}

}  // namespace counters::exchange
