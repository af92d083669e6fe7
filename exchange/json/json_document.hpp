// Finds where a JSON document ends, and repairs the non-standard JSON that some tools write.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "exchange/importing/lines.hpp"

namespace counters::exchange {

struct JsonDocument {
  /// The repaired document, with the input's line breaks. A bare NaN or infinity becomes the string
  /// "NaN", bytes that are not text become \xNN, and anything that a Google Benchmark program
  /// printed between rows is removed.
  std::string text;
  std::size_t length = 0;  ///< The number of input bytes consumed.
  std::optional<Malformed> defect;
};

/// Scans the document at the start of `input`, which must be a bracket. `line` is its line number.
JsonDocument scan_json(std::string_view input, std::size_t line);

/// Decodes `json`, which must be a valid JSON string including its quotes.
std::string unquoted(std::string_view json);

/// The length of the string at the start of `json`, including its quotes. An unterminated string
/// ends at the end of its line.
std::size_t quoted_length(std::string_view json);

}  // namespace counters::exchange
