#include "lines.hpp"
#include "proto/runs.hpp"
#include "readers.hpp"

namespace counters::exchange {
namespace {

/// Empty for a list that this version of hyperfine does not write.
std::vector<JsonValue> per_execution(const JsonObject& result, std::string_view name,
                                     std::size_t executions) {
  const JsonValue* list = result.find(name);
  if (list == nullptr) return {};
  std::vector<JsonValue> values = list->elements();
  if (values.size() == executions) return values;
  throw Malformed(list->line, "\"{}\" has {} values, but \"times\" has {}", name, values.size(),
                  executions);
}

void check_exit_codes(const std::vector<JsonValue>& codes, ImportedCase& of) {
  std::string first;
  std::size_t failed = 0;
  for (const JsonValue& code : codes) {
    if (!code.is_null() && code.number() == 0) continue;
    if (failed++ == 0) first = code.is_null() ? "a signal" : fmt::format("status {}", code.json);
  }
  if (failed == 0) return;
  of.fail(fmt::format("failed with {} in {} of {} executions", first, failed, codes.size()));
}

void add_mean_time(const JsonValue* seconds, const char* name, v1::Scope scope, ImportedCase& to) {
  if (seconds == nullptr) return;
  analysis::Figure figure = imported_figure(name, "ns", seconds->amount(1e9));
  figure.scope = scope;
  figure.note = "hyperfine gives only the mean of its executions";
  to.add_summary(figure, seconds->line);
}

std::map<std::string, std::string> hyperfine_parameters(const JsonObject& result) {
  const JsonValue* parameters = result.find("parameters");
  if (parameters == nullptr) return {};
  std::map<std::string, std::string> values;
  const JsonObject named(*parameters);
  for (const JsonValue& each : named.fields()) {
    values[std::string(each.name)] = each.is_number() ? std::string(each.json) : each.text();
  }
  return values;
}

void read_hyperfine_result(const JsonObject& result, bool shares_name, ImportedRun& run) {
  const JsonValue& command = result.at("command");
  // An empty command measures the shell.
  std::string name = command.text().empty() ? "''" : command.text();
  const std::map<std::string, std::string> parameters = hyperfine_parameters(result);
  if (shares_name && !parameters.empty()) {
    std::string settings;
    for (const auto& [key, value] : parameters) settings += fmt::format(" {}={}", key, value);
    name += " [" + settings.substr(1) + "]";
  }
  ImportedCase& added = run.add_case(name, name, command.line);
  for (const auto& [key, value] : parameters) added.set_parameter(key, value);
  const std::vector<JsonValue> times = result.at("times").elements();
  if (times.empty()) throw Malformed(result.at("times").line, "\"times\" is empty");
  const std::vector<JsonValue> memory = per_execution(result, "memory_usage_byte", times.size());
  for (std::size_t i = 0; i < times.size(); ++i) {
    std::vector figures{imported_figure(kWallTime, "ns", times[i].amount(1e9))};
    if (!memory.empty()) figures.push_back(imported_figure(kMaxRss, "bytes", memory[i].amount()));
    added.add_sample(1, std::move(figures), times[i].line);
  }
  add_mean_time(result.find("user"), kUserTime, v1::USER, added);
  add_mean_time(result.find("system"), kSystemTime, v1::KERNEL, added);
  check_exit_codes(per_execution(result, "exit_codes", times.size()), added);
}

}  // namespace

v1::Run read_hyperfine(const JsonObject& document, ValueBudget& budget) {
  ImportedRun run("hyperfine", budget);
  const std::vector<JsonValue> results = document.at("results").elements();
  std::map<std::string, int> uses;
  for (const JsonValue& each : results) ++uses[JsonObject(each).at("command").text()];
  for (const JsonValue& each : results) {
    const JsonObject result(each);
    read_hyperfine_result(result, uses[result.at("command").text()] > 1, run);
  }
  return run.finish();
}

}  // namespace counters::exchange
