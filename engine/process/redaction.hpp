// Keeps the values of a command's environment, which may be secrets, out of what is stored.
#pragma once

#include <string>
#include <vector>

namespace counters::engine {

inline constexpr std::size_t kErrorTailBytes = 4096;

/// How much of the end of a command's errors redacted_tail needs, to see a value that the cut
/// splits.
std::size_t bytes_for_redaction(const std::vector<std::string>& environment);

/// The last kErrorTailBytes of `text`, with `$NAME` in place of each value of `environment`. Short
/// values count only as whole words, and the shortest only if their names are in `chosen`: an
/// inherited `SHLVL=1` is not to change every 1.
std::string redacted_tail(const std::string& text, const std::vector<std::string>& environment,
                          const std::vector<std::string>& chosen);

}  // namespace counters::engine
