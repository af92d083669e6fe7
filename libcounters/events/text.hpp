// Small pieces of text handling for event names and kernel files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace counters::detail {

std::string_view trim(std::string_view text);
/// The trimmed, non-empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
bool equal_ignoring_case(std::string_view a, std::string_view b) noexcept;
/// The whole of `text` as a number; a leading 0x makes it hexadecimal.
std::optional<std::uint64_t> parse_number(std::string_view text, int base = 10);
/// The numbers in a list such as `0-7,32`. Empty if it is malformed.
std::vector<int> parse_ranges(std::string_view text);
/// The trimmed first line, if the file can be read.
std::optional<std::string> read_line(const std::filesystem::path& file);
/// The value of a field of /proc/self/status.
std::optional<std::string> read_status(const std::filesystem::path& root, std::string_view field);
/// The sorted names in a directory; none if it cannot be read.
std::vector<std::string> list_directory(const std::filesystem::path& directory);
/// Up to three of `choices` that look most like `word`, joined for a message; may be empty.
std::string nearest(std::string_view word, const std::vector<std::string>& choices);

}  // namespace counters::detail
