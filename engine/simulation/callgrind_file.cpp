#include "engine/simulation/callgrind_file.hpp"

#include <cinttypes>
#include <cstdio>
#include <utility>

namespace counters::engine {
namespace {

/// A name is given once, as `(7) name`, and from then on as `(7)`.
std::string object_named(std::string_view text, std::map<std::string, std::string>& names) {
  const std::size_t close = std::min(text.find(')'), text.size());
  std::string& name = names[std::string(text.substr(0, close))];
  if (close + 2 < text.size()) name = text.substr(close + 2);
  return name == "???" ? "" : name;
}

bool names_a_sanitizer(std::string_view line) {
  if (line.starts_with("ob=") || line.starts_with("cob="))
    return line.find("/libasan.so") != line.npos;
  return line.ends_with(") __asan_init") || line.ends_with(") __tsan_init") ||
         line.ends_with(") __msan_init");
}

}  // namespace

std::optional<Dump> read_dump(std::istream& file, bool by_address, Simulation& total) {
  constexpr std::string_view kTrigger = "desc: Trigger: ";
  Dump dump;
  std::map<std::string, std::string> names;
  std::string object;
  bool is_of_a_call = false;
  // A last line without its end was cut short, perhaps in the middle of a number.
  for (std::string line; std::getline(file, line) && !file.eof();) {
    std::uint64_t address = 0;
    std::uint64_t count = 0;
    if (line.starts_with("0x")) {
      // The line behind `calls=` has what the callee executed, which its own lines have too.
      if (by_address && !std::exchange(is_of_a_call, false) &&
          sscanf(line.c_str(), "%" SCNx64 " %" SCNu64, &address, &count) == 2) {
        total.by_address[object][address] += count;
      }
    } else if (line.starts_with("calls=")) {
      is_of_a_call = true;
    } else if (names_a_sanitizer(line)) {
      total.obstacle = "Valgrind cannot run a program with this sanitizer; build without it";
    } else if (line.starts_with("ob=")) {
      object = object_named(std::string_view(line).substr(3), names);
    } else if (line.starts_with("cob=")) {
      object_named(std::string_view(line).substr(4), names);
    } else if (line.starts_with(kTrigger)) {
      dump.trigger = line.substr(kTrigger.size());
    } else if (line.starts_with("totals:")) {
      total.instructions += strtoull(line.c_str() + line.find(':') + 1, nullptr, 10);
      return dump;
    } else if (line.starts_with("desc:")) {
      sscanf(line.c_str(), "desc: Timerange: Basic block %" SCNu64 " - %" SCNu64, &dump.first_block,
             &dump.last_block);
    }
  }
  return std::nullopt;
}

}  // namespace counters::engine
