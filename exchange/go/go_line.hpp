// The parts of a line in Go's benchmark format. GoLog knows what they mean in their place.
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
  std::string_view name;  ///< With its prefix.
  std::string_view rest;
  bool is_padded = false;  ///< Followed by a tab, as `go test` prints it before it measures.
};

struct GoSetting {
  std::string_view key, value;
};

bool is_go_name(std::string_view word);
/// A name starts the line, or is padded and follows output that lacked a line break.
std::optional<GoName> find_go_name(std::string_view line);
/// Nothing unless all of `text` is iterations and pairs of a value and a unit.
std::optional<GoNumbers> parse_go_numbers(std::string_view text);
/// The same after any output, which only the exact columns of `go test` can be told from.
std::optional<GoNumbers> find_go_numbers(std::string_view text);
/// A configuration line: `key: value`.
std::optional<GoSetting> parse_go_setting(std::string_view line);

}  // namespace counters::exchange
