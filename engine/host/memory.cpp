#include "engine/host/memory.hpp"

#include <unistd.h>

#include <algorithm>

namespace counters::engine {
namespace {

struct MemoryFiles {
  const char *limit, *usage, *stat_prefix;
};

constexpr MemoryFiles kMemoryFiles[] = {
    {"memory.max", "memory.current", ""},
    {"memory.high", "memory.current", ""},
    {"memory.limit_in_bytes", "memory.usage_in_bytes", "total_"}};

std::optional<std::int64_t> cgroup_room(const Path& cgroup, const MemoryFiles& files) {
  // A limit of "max" does not parse, and means no limit.
  const auto limit = read_number(cgroup / files.limit);
  if (!limit) return std::nullopt;
  const std::string stat = read_text(cgroup / "memory.stat").value_or("");
  std::int64_t used = read_number(cgroup / files.usage).value_or(0);
  for (const char* cache : {"active_file", "inactive_file"}) {
    used -= find_number(stat, std::string(files.stat_prefix) + cache).value_or(0);
  }
  return *limit - std::clamp<std::int64_t>(used, 0, *limit);
}

}  // namespace

MemoryRoom memory_room(const Path& root) {
  const auto kibibytes = find_number(read_text(root / "proc/meminfo").value_or(""), "MemAvailable");
  std::int64_t bytes = kibibytes ? *kibibytes * 1024 : sysconf(_SC_AVPHYS_PAGES) * getpagesize();
  std::string bound = "the machine's available memory";
  for (const Path& cgroup : cgroup_directories(root, "memory")) {
    for (const MemoryFiles& files : kMemoryFiles) {
      if (cgroup_room(cgroup, files).value_or(bytes) >= bytes) continue;
      bytes = cgroup_room(cgroup, files).value_or(bytes);
      bound = std::string("the cgroup's ") + files.limit;
    }
  }
  return {static_cast<std::uint64_t>(bytes / 10 * 9), bound};
}

}  // namespace counters::engine
