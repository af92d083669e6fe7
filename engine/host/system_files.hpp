// Reading /proc and /sys. Callers pass a root, so tests can pass a tree of their own.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace counters::engine {

using Path = std::filesystem::path;

/// The file's contents without leading and trailing white space. Empty if it cannot be read.
std::optional<std::string> read_text(const Path& file);
/// The number that the file starts with.
std::optional<std::int64_t> read_number(const Path& file);
/// The CPUs that the file lists; none if it cannot be read.
std::vector<int> read_cpus(const Path& file);

/// What follows `key` on its line, in files of `key value` or `key: value` lines.
std::optional<std::string> find_field(std::string_view text, std::string_view key);
std::optional<std::int64_t> find_number(std::string_view text, std::string_view key);

/// Whether it lies where packages are installed, and so is not what the user is working on.
bool is_of_system(const Path& file);

Path cpu_directory(const Path& root, int cpu);

/// This process's cgroup for `controller` and its ancestors, innermost first, in version 1 or 2.
std::vector<Path> cgroup_directories(const Path& root, std::string_view controller);

}  // namespace counters::engine
