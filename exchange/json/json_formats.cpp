#include "exchange/json/json_formats.hpp"

#include <algorithm>
#include <optional>

#include "exchange/importing/lines.hpp"

namespace counters::exchange {
namespace {

using FieldNames = std::initializer_list<std::string_view>;

std::size_t count_fields(const JsonObject& object, FieldNames names) {
  return std::ranges::count_if(names, [&](auto name) { return object.find(name) != nullptr; });
}

bool has_all(const JsonObject& object, FieldNames names) {
  return count_fields(object, names) == names.size();
}

bool has_only(const JsonObject& object, FieldNames names) {
  return std::ranges::all_of(object.fields(), [&](const JsonValue& field) {
    return std::ranges::count(names, field.name) > 0;
  });
}

std::optional<JsonObject> object_in(const JsonValue* value) {
  if (value == nullptr || !value->is_object()) return std::nullopt;
  return JsonObject(*value);
}

/// The first element of a list, if that is an object.
std::optional<JsonObject> first_row(const JsonValue* list) {
  if (list == nullptr || !list->is_list()) return std::nullopt;
  return object_in(JsonElements(*list).next());
}

std::optional<JsonObject> first_field(const std::optional<JsonObject>& object) {
  return object && !object->fields().empty() ? object_in(&object->fields().front()) : std::nullopt;
}

bool is_google_benchmark(const JsonObject& document) {
  const auto context = object_in(document.find("context"));
  if (context && has_all(*context, {"num_cpus", "mhz_per_cpu"})) return true;
  const auto row = first_row(document.find("benchmarks"));
  return row && count_fields(*row, {"real_time", "cpu_time", "time_unit", "run_type", "run_name",
                                    "family_index", "error_occurred", "error_message", "skipped",
                                    "skip_message"}) >= 2;
}

bool is_pytest_benchmark(const JsonObject& document) {
  const auto row = first_row(document.find("benchmarks"));
  return row && (has_all(*row, {"fullname", "stats"}) ||
                 has_all(document, {"machine_info", "commit_info"}));
}

bool is_hyperfine(const JsonObject& document) {
  const auto row = first_row(document.find("results"));
  return row && (has_all(*row, {"command", "times"}) || has_all(*row, {"times", "exit_codes"}) ||
                 has_all(*row, {"command", "mean", "user", "system"}));
}

bool is_go_event(const JsonObject& document) {
  const JsonValue* action = document.find("Action");
  return action != nullptr && action->is_text() && is_lower(action->json[1]) &&
         count_fields(document, {"Package", "Test", "Output"}) > 0;
}

bool is_own_run(const JsonObject& document) {
  const auto spec = object_in(document.find("spec"));
  const JsonValue* cases = document.find("cases");
  return document.find("id") &&
         ((cases && contains(cases->json, "\"metric_order\"")) ||
          (spec && count_fields(*spec, {"sum", "command", "suite", "imported"}) > 0 &&
           count_fields(document, {"state", "submitted", "cases"}) >= 2));
}

bool is_criterion_message(const JsonObject& document) {
  const JsonValue* reason = document.find("reason");
  return reason != nullptr && reason->json == "\"benchmark-complete\"" &&
         count_fields(document, {"iteration_count", "measured_values"}) > 0;
}

bool is_bencher(const JsonObject& document) {
  if (document.fields().empty()) return false;
  const auto metric = first_field(object_in(&document.fields().front()));
  return metric && std::ranges::any_of(metric->fields(), &JsonValue::is_number) &&
         has_only(*metric, {"value", "lower_value", "upper_value"}) &&
         std::ranges::all_of(document.fields(), &JsonValue::is_object);
}

}  // namespace

JsonFormat format_of_object(const JsonObject& document) {
  if (document.find("counters_export")) return JsonFormat::kOwnExport;
  if (document.find("benchmarks") && is_google_benchmark(document)) {
    return JsonFormat::kGoogleBenchmark;
  }
  if (is_pytest_benchmark(document)) return JsonFormat::kPytestBenchmark;
  if (is_hyperfine(document)) return JsonFormat::kHyperfine;
  if (is_go_event(document)) return JsonFormat::kGoEvent;
  if (is_own_run(document)) return JsonFormat::kOwnRun;
  if (is_criterion_message(document)) return JsonFormat::kCriterionMessage;
  if (has_all(document, {"rows", "verdict", "metric"})) return JsonFormat::kOwnComparison;
  if (const auto run = first_row(document.find("runs")); run && has_all(*run, {"id", "cases"})) {
    return JsonFormat::kOwnRunList;
  }
  return is_bencher(document) ? JsonFormat::kBencherMetrics : JsonFormat::kUnknown;
}

JsonFormat format_of_list(const JsonValue& list) {
  const auto row = first_row(&list);
  if (!row) return JsonFormat::kUnknown;
  if (count_fields(*row, {"jmhVersion", "primaryMetric", "secondaryMetrics"}) > 0 &&
      has_all(*row, {"benchmark", "mode"})) {
    return JsonFormat::kJmh;
  }
  const bool is_entry = has_all(*row, {"name", "unit"}) &&
                        std::ranges::count(row->fields(), "value", &JsonValue::name) > 0 &&
                        has_only(*row, {"name", "unit", "value", "range", "extra"});
  return is_entry ? JsonFormat::kActionEntries : JsonFormat::kUnknown;
}

bool has_result_fields(std::string_view text) {
  const auto has = [&](FieldNames names) {
    // The bare name is far quicker to rule out, since JSON is full of quotes.
    return std::ranges::all_of(names, [&](auto name) {
      return contains(text, name) && contains(text, fmt::format("\"{}\"", name));
    });
  };
  return has({"counters_export"}) || has({"metric_order"}) || has({"mhz_per_cpu", "num_cpus"}) ||
         has({"real_time", "cpu_time", "iterations"}) || has({"results", "command", "times"}) ||
         has({"results", "command", "mean", "stddev"}) || has({"times", "exit_codes"}) ||
         has({"Action", "Package"}) || has({"Action", "Output"}) ||
         has({"machine_info", "python_implementation"}) || has({"jmhVersion"}) ||
         has({"benchmark", "primaryMetric"}) || has({"benchmark-complete", "iteration_count"});
}

}  // namespace counters::exchange
