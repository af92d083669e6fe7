// Parses the parts of one line in Go's benchmark format. GoLogReader interprets them in context.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace counters::exchange {

inline constexpr std::string_view kGoPrefix = "Benchmark";
/// `go test` pads the iterations to this many columns.
inline constexpr std::size_t kGoCountWidth = 8;

struct GoNumbers {
  struct Value {
    double value = 0;
    std::string_view unit;  ///< A part of the text that was parsed.
  };
  double iterations = 0;
  std::vector<Value> values;
};

struct GoName {
  std::string_view name;  ///< Including the `Benchmark` prefix.
  std::string_view rest;
  bool is_padded = false;  ///< Followed by a tab, as `go test` prints it before it measures.
};

struct GoSetting {
  std::string_view key, value;
};

bool is_go_name(std::string_view word);
/// Finds a benchmark's name. The name either starts the line, or follows other output that lacked a
/// line break; in that case it must be padded with a tab.
std::optional<GoName> find_go_name(std::string_view line);
/// Empty unless all of `text` is an iteration count followed by pairs of a value and a unit.
std::optional<GoNumbers> parse_go_numbers(std::string_view text);
/// As parse_go_numbers(), but other output may precede the numbers. To be told from that output,
/// the numbers must be in the exact columns that `go test` prints.
std::optional<GoNumbers> find_go_numbers(std::string_view text);
/// A configuration line: `key: value`.
std::optional<GoSetting> parse_go_setting(std::string_view line);

}  // namespace counters::exchange
