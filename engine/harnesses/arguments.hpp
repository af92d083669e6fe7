// Reads and extends a harness's command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/process/launcher.hpp"

namespace counters::engine {

Launch with_arguments(Launch launch, const std::vector<std::string>& more);
/// Whether an argument is `name`, or starts with `name=`.
bool has_option(const std::vector<std::string>& arguments, std::string_view name);
/// The last value of `name=VALUE` or `name VALUE`. A name with one dash may be written with two.
std::optional<std::string> option_value(const std::vector<std::string>& arguments,
                                        std::string_view name);
/// 100 for `100x`, and empty for a duration.
std::optional<std::uint64_t> iterations_in(const std::optional<std::string>& length);
/// A regular expression that matches all of `text` and nothing else, in POSIX, Go and Rust.
std::string exact_pattern(std::string_view text);
std::string seconds_text(Nanoseconds time);
/// Those that are not empty.
std::vector<std::string> lines_of(const std::string& text);

}  // namespace counters::engine
