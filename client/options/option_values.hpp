// Parses the values of options. For a bad value, each function throws an INVALID Failure that shows
// the right form.
#pragma once

#include <string>
#include <vector>

#include "client/arguments.hpp"

namespace counters::client {

/// Requires UTF-8, as the protocol's strings do.
const std::string& as_text(const std::string& bytes);
const std::string& as_path(const std::string& bytes);
/// The trimmed items between commas; requires at least one.
std::vector<std::string> split_items(const std::string& list);

std::uint32_t parse_count(const std::string& text, std::uint32_t least);
Format parse_format(const std::string& name);
v1::State parse_state(const std::string& name);

enum class Day { kStart, kEnd };
/// Accepts a local date, a date with a time, or a duration, which means that long ago. For a date
/// alone, `day` chooses between the start and the end of that day.
google::protobuf::Timestamp parse_time(const std::string& text, Day day);

}  // namespace counters::client
