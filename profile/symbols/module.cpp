#include "profile/symbols/module.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace counters::profile {

Module::Module(std::string path, std::unique_ptr<ElfFile> file)
    : path_(std::move(path)),
      name_(printable(is_file() ? path_.substr(path_.rfind('/') + 1) : path_)),
      file_(std::move(file)) {}

const Function& Module::add(Function function) {
  const Function& added = functions_.emplace_back(std::move(function));
  for (const Range& range : added.ranges) by_start_[range.start] = {range, &added};
  return added;
}

std::uint64_t Module::address_of_name(const std::string& name) {
  const auto [known, is_new] = generated_.try_emplace(name, generated_.size());
  const std::uint64_t address = known->second;
  if (is_new)
    add({.names = {{name, name}}, .ranges = {{address, address + 1}}, .has_symbol = false});
  return address;
}

std::vector<SourceFrame> Module::source_at(std::uint64_t address) {
  if (!file_ || !is_file()) return {{}};
  if (!sources_) sources_.emplace(*file_);
  return sources_->frames_at(address);
}

void Module::add_stems(std::uint64_t address, Stems& stems) {
  if (!layout_) layout_ = file_ && is_file() ? read_layout(*file_) : Layout();
  for (const Symbol& symbol : layout_->symbols_at(address)) stems.insert(stem_of(symbol.text));
}

void Module::make_functions(const Stems& stems) {
  if (!layout_) return;
  const std::vector<Symbol>& all = layout_->symbols;
  std::vector<Symbol> wanted;
  for (auto first = all.begin(), last = first; first != all.end(); first = last) {
    last = std::find_if(first, all.end(),
                        [&](const Symbol& each) { return each.start() != first->start(); });
    const auto is_wanted = [&](const Symbol& alias) { return stems.contains(stem_of(alias.text)); };
    if (std::any_of(first, last, is_wanted)) wanted.insert(wanted.end(), first, last);
  }
  for (Function& function : functions_of(std::move(wanted))) add(std::move(function));
}

const Function& Module::function_at(std::uint64_t address) {
  const auto next = by_start_.upper_bound(address);
  if (next != by_start_.begin() && std::prev(next)->second.first.holds(address))
    return *std::prev(next)->second.second;
  return add(unnamed_at(address));
}

Function Module::unnamed_at(std::uint64_t address) const {
  if (!is_file())
    return {.names = {{name_, name_}}, .ranges = {{0, UINT64_MAX}}, .has_symbol = false};
  const Range block{address - address % kBlockBytes, address - address % kBlockBytes + kBlockBytes};
  Range range = block;
  std::string name;
  for (const auto& [section, bounds] : layout_->code_sections) {
    if (!bounds.holds(address)) continue;
    const std::vector<std::uint64_t>& starts = layout_->unwind_starts;
    if (section.starts_with(".plt")) {
      name = "[plt]";
      range = bounds;
    } else if (!starts.empty()) {
      const auto next = std::ranges::upper_bound(starts, address);
      const Range between = bounds.within({next == starts.begin() ? 0 : *std::prev(next),
                                           next == starts.end() ? bounds.end : *next});
      const std::uint64_t end = likely_function_end(*file_, between);
      range = address < end ? Range{between.start, end} : block.within({end, between.end});
    }
    range = range.within(bounds);
  }
  const std::vector<Symbol>& symbols = layout_->symbols;
  const auto after = std::ranges::upper_bound(symbols, address, {}, &Symbol::start);
  if (after != symbols.end()) range.end = std::min(range.end, after->start());
  if (after != symbols.begin())
    range.start = std::clamp(std::prev(after)->range.end, range.start, address);
  const auto next = by_start_.upper_bound(address);
  if (next != by_start_.end()) range.end = std::min(range.end, next->first);
  if (next != by_start_.begin())
    range.start = std::max(range.start, std::prev(next)->second.first.end);
  if (name.empty()) name = fmt::format("{}+{:#x}", name_, range.start);
  return {.names = {{name, name}}, .ranges = {range}, .has_symbol = false};
}

}  // namespace counters::profile
