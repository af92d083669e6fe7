// Keeps the values of a command's environment, which may be secrets, out of what is stored.
#pragma once

#include <string>
#include <vector>

namespace counters::engine {

inline constexpr std::size_t kErrorTailBytes = 4096;

/// How many bytes from the end of a command's standard error redacted_tail needs. This is more than
/// it returns, so that it can recognise a value that straddles the start of the tail.
std::size_t bytes_for_redaction(const std::vector<std::string>& environment);

/// The last kErrorTailBytes of `text`, with `$NAME` in place of each value of `environment`. Short
/// values are replaced only as whole words. The shortest are replaced only if the variable's name
/// is in `chosen`, so that an inherited `SHLVL=1` does not replace every 1.
std::string redacted_tail(const std::string& text, const std::vector<std::string>& environment,
                          const std::vector<std::string>& chosen);

}  // namespace counters::engine
