#include "exchange/importing/lines.hpp"
#include "exchange/json/readers.hpp"

namespace counters::exchange {
namespace {

/// Projects may rewrite `machine_info` by a hook, so a field of another type is no error.
std::string machine_text(const JsonObject& within, std::string_view name) {
  const JsonValue* value = within.find(name);
  return value != nullptr && value->is_text() ? excerpt(value->text(), 255) : "";
}

void read_pytest_machine(const JsonObject& machine, v1::Host& host) {
  host.set_name(machine_text(machine, "node"));
  host.set_architecture(machine_text(machine, "machine"));
  const JsonValue* cpu = machine.find("cpu");
  if (cpu == nullptr || !cpu->is_object()) return;
  for (const char* field : {"brand", "brand_raw"}) {
    const std::string model = machine_text(JsonObject(*cpu), field);
    if (!model.empty() && model != "unknown") host.set_cpu_model(model);
  }
}

void add_pytest_rounds(const JsonObject& stats, ImportedCase& to, PooledRun& run) {
  const double iterations = stats.at("iterations").amount();
  const JsonValue* data = stats.find("data");
  if (data == nullptr) {
    analysis::Figure median = imported_figure(kWallTime, "ns", stats.at("median").amount(1e9));
    median.note = "the file has only the median of the rounds";
    run.expect_few_samples("pytest-benchmark saved one median for each benchmark, and no samples",
                           "run it with --benchmark-save-data or --benchmark-json");
    return to.add_sample(iterations, {median}, stats.line());
  }
  std::vector figures{imported_figure(kWallTime, "ns", 0)};
  for (JsonElements rounds(*data); const JsonValue* seconds = rounds.next();) {
    figures.front().value = seconds->amount(1e9);
    to.add_sample(iterations, figures, seconds->line);
  }
  if (!to.has_samples()) throw Malformed(data->line, "\"data\" is empty");
}

}  // namespace

v1::Run read_pytest_benchmark(const JsonObject& document, ValueBudget& budget) {
  PooledRun run("pytest-benchmark", budget);
  // Before version 5, the time is in UTC without saying so.
  const std::string date = document.text_of("datetime");
  run.run().set_date(contains(date, "+") ? date : date + "Z");
  std::string python;
  if (const JsonValue* machine = document.find("machine_info"); machine && machine->is_object()) {
    read_pytest_machine(JsonObject(*machine), run.run().host());
    python = machine_text(JsonObject(*machine), "python_version");
  }
  UniqueNames keys;
  for (JsonElements list(document.at("benchmarks")); const JsonValue* each = list.next();) {
    const JsonObject benchmark(*each);
    ImportedCase& added = run.case_for(benchmark.at("name").text(),
                                       keys.claim(benchmark.at("fullname").text()), each->line);
    if (!python.empty()) added.set_parameter("python", python);
    add_pytest_rounds(JsonObject(benchmark.at("stats")), added, run);
  }
  return run.finish();
}

}  // namespace counters::exchange
