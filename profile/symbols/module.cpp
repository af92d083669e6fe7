#include "profile/symbols/module.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace counters::profile {

Module::Module(std::string path) : path_(std::move(path)) {
  name_ = printable(is_file() ? path_.substr(path_.rfind('/') + 1) : path_);
  if (!is_file()) {
    add({.names = {{name_, name_}}, .ranges = {{0, UINT64_MAX}}, .has_symbol = false});
    return;
  }
  layout_ = read_layout(path_);
  for (Function& function : functions_of(std::move(layout_.symbols))) add(std::move(function));
}

const Function& Module::add(Function function) {
  const Function& added = functions_.emplace_back(std::move(function));
  for (const Range& range : added.ranges) by_start_[range.start] = {range, &added};
  return added;
}

std::uint64_t Module::address_at_offset(std::uint64_t offset) const {
  for (const Layout::Segment& segment : layout_.segments) {
    if (segment.offsets.holds(offset)) return offset - segment.offsets.start + segment.address;
  }
  return offset;
}

const Function& Module::function_at(std::uint64_t address) {
  if (!is_file()) return functions_.front();
  const auto next = by_start_.upper_bound(address);
  if (next != by_start_.begin() && std::prev(next)->second.first.holds(address))
    return *std::prev(next)->second.second;
  return add(unnamed_at(address));
}

Function Module::unnamed_at(std::uint64_t address) const {
  // Without an unwind table nothing says where a function starts, so use blocks of a fixed size.
  constexpr std::uint64_t kBlockBytes = 4096;
  Range range{address - address % kBlockBytes, address - address % kBlockBytes + kBlockBytes};
  std::string name;
  for (const auto& [section, bounds] : layout_.code_sections) {
    if (!bounds.holds(address)) continue;
    const std::vector<std::uint64_t>& starts = layout_.unwind_starts;
    if (section.starts_with(".plt")) {
      name = "[plt]";
      range = bounds;
    } else if (!starts.empty()) {
      const auto next = std::ranges::upper_bound(starts, address);
      range = {next == starts.begin() ? 0 : *std::prev(next),
               next == starts.end() ? bounds.end : *next};
    }
    range = {std::max(range.start, bounds.start), std::min(range.end, bounds.end)};
  }
  const auto next = by_start_.upper_bound(address);
  if (next != by_start_.end()) range.end = std::min(range.end, next->first);
  if (next != by_start_.begin())
    range.start = std::max(range.start, std::prev(next)->second.first.end);
  if (name.empty()) name = fmt::format("{}+{:#x}", name_, range.start);
  return {.names = {{name, name}}, .ranges = {range}, .has_symbol = false};
}

}  // namespace counters::profile
