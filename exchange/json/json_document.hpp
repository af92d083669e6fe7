// Finds where a JSON document ends, and makes standard JSON of what tools write in its place.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "exchange/importing/lines.hpp"

namespace counters::exchange {

struct JsonDocument {
  /// With the input's line breaks. A bare NaN or infinity has become the string "NaN", bytes that
  /// are no text are spelled \xNN, and what Google's benchmarks printed between rows is gone.
  std::string text;
  std::size_t length = 0;  ///< Of the input that it took.
  std::optional<Malformed> defect;
};

/// `input` starts with a bracket, on line `line`.
JsonDocument scan_json(std::string_view input, std::size_t line);

/// The text of a valid JSON string with its quotes.
std::string unquoted(std::string_view json);

/// The length of the string that starts `json`, with its quotes. It ends at the end of its line.
std::size_t quoted_length(std::string_view json);

}  // namespace counters::exchange
