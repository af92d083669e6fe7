// How sizes, durations and CPU lists are spelled in options, case names and messages.
// Each parser throws an INVALID Failure that shows the right form.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace counters {

using Nanoseconds = std::chrono::nanoseconds;

/// The longest duration that is accepted.
inline constexpr std::int64_t kCenturySeconds = 100LL * 365 * 86400;

/// Bytes, with K, M, G and T as powers of 1024: `4096`, `16K`, `1.5G`.
std::uint64_t parse_size(std::string_view text);
/// Exact, and the same for equal sizes: `256K`, `1000`.
std::string format_size(std::uint64_t bytes);
/// Rounded, for messages: `21.4G`.
std::string approximate_size(double bytes);

/// A number and a unit from ns to d: `500ms`, `2m`.
Nanoseconds parse_duration(std::string_view text);
/// Exact, in the largest unit that divides it.
std::string format_duration(Nanoseconds duration);

/// Parses `2%` or `0.5%` into a fraction: 0.02 or 0.005.
double parse_percent(std::string_view text);

/// `0,2-3`, as the kernel writes them. The result is sorted and has no duplicates.
std::vector<int> parse_cpu_list(std::string_view text);
/// Requires sorted CPUs.
std::string format_cpu_list(const std::vector<int>& cpus);

}  // namespace counters
