#include "engine/host/system_files.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string.hpp>
#include <charconv>
#include <fstream>
#include <sstream>

#include "base/failure.hpp"
#include "base/quantities.hpp"

namespace counters::engine {
namespace {

std::optional<std::int64_t> leading_number(const std::optional<std::string>& text) {
  std::int64_t number = 0;
  if (!text) return std::nullopt;
  if (std::from_chars(text->data(), text->data() + text->size(), number).ec != std::errc()) {
    return std::nullopt;
  }
  return number;
}

/// The directories of `cgroup` and its ancestors that exist under `mount`. In a container the mount
/// may be rooted partway down the process's cgroup path, so some are missing.
std::vector<Path> existing_ancestors(const Path& mount, const Path& cgroup) {
  std::vector<Path> directories;
  for (Path below = cgroup.relative_path();; below = below.parent_path()) {
    std::error_code error;
    if (is_directory(mount / below, error)) directories.push_back(mount / below);
    if (below.empty()) return directories;
  }
}

}  // namespace

std::optional<std::string> read_text(const Path& file) {
  const std::ifstream in(file);
  if (!in) return std::nullopt;
  std::ostringstream text;
  text << in.rdbuf();
  return boost::trim_copy(text.str());
}

std::optional<std::int64_t> read_number(const Path& file) {
  return leading_number(read_text(file));
}

std::vector<int> read_cpus(const Path& file) {
  try {
    return parse_cpu_list(read_text(file).value_or(""));
  } catch (const Failure&) {
    return {};  // The kernel writes an empty list as nothing, or as "(null)".
  }
}

std::optional<std::string> find_field(std::string_view text, std::string_view key) {
  constexpr std::string_view kSeparators = " \t:";
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(key) || line.find_first_of(kSeparators, key.size()) != key.size())
      continue;
    return line.substr(std::min(line.find_first_not_of(kSeparators, key.size()), line.size()));
  }
  return std::nullopt;
}

std::optional<std::int64_t> find_number(std::string_view text, std::string_view key) {
  return leading_number(find_field(text, key));
}

bool is_of_system(const Path& file) {
  return std::ranges::any_of(std::array{"/usr/", "/lib", "/bin/", "/sbin/", "/opt/"},
                             [&](const char* top) { return file.string().starts_with(top); });
}

Path cpu_directory(const Path& root, int cpu) {
  return root / fmt::format("sys/devices/system/cpu/cpu{}", cpu);
}

std::vector<Path> cgroup_directories(const Path& root, std::string_view controller) {
  const Path mounts = root / "sys/fs/cgroup";
  std::vector<Path> unified;
  std::istringstream lines(read_text(root / "proc/self/cgroup").value_or(""));
  for (std::string id, controllers, path; std::getline(lines, id, ':') &&
                                          std::getline(lines, controllers, ':') &&
                                          std::getline(lines, path);) {
    if (controllers.empty()) unified = existing_ancestors(mounts, path);
    if (("," + controllers + ",").find(fmt::format(",{},", controller)) != std::string::npos) {
      return existing_ancestors(mounts / controller, path);
    }
  }
  return unified;
}

}  // namespace counters::engine
