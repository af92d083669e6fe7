// Tells the JSON formats apart. Names such as "benchmarks" and "results" are in all kinds of
// documents, so each format is known by several of its fields together.
#pragma once

#include <string_view>

#include "exchange/json/json_value.hpp"

namespace counters::exchange {

enum class JsonFormat {
  kUnknown,
  kOwnExport,
  kOwnRun,
  kOwnComparison,
  kOwnRunList,
  kGoEvent,
  kGoogleBenchmark,
  kHyperfine,
  kPytestBenchmark,
  kCriterionMessage,
  kBencherMetrics,
  kJmh,
  kActionEntries,
};

/// Any format but the last two, which are lists.
JsonFormat format_of_object(const JsonObject& document);
JsonFormat format_of_list(const JsonValue& list);

/// Whether `text` has the field names of a known format. If such text cannot be read, it is a
/// damaged document and must not be skipped.
bool has_result_fields(std::string_view text);

}  // namespace counters::exchange
