// Finds the JSON documents among a file's lines, and gives each to the reader of its format.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "counters/v1/run.pb.h"
#include "imported_run.hpp"
#include "lines.hpp"

namespace counters::exchange {

struct JsonResults {
  std::vector<v1::Run> runs;
  /// What is wrong with JSON that may as well be a log line, in a file of another format.
  std::optional<Malformed> doubt;
};

JsonResults read_json_results(std::string_view text, ValueBudget& budget);

}  // namespace counters::exchange
