#include "profile/symbols/symbols.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>

namespace counters::profile {
namespace {

/// A part of a global or inline function, such as `f.cold`, is a local symbol and so names a source
/// file. Clear that source, because the function itself has none.
void clear_sources_of_parts(std::vector<Symbol>& symbols) {
  std::set<std::pair<std::string_view, std::string>> wholes;
  for (const Symbol& symbol : symbols) {
    if (!symbol.is_part) wholes.emplace(symbol.text, symbol.source);
  }
  for (Symbol& symbol : symbols) {
    if (!symbol.is_part || wholes.contains({symbol.text, symbol.source})) continue;
    const bool may_be_static = !symbol.text.starts_with("_Z") || symbol.text.starts_with("_ZL") ||
                               symbol.text.find("_GLOBAL__N_") != std::string::npos;
    if (!may_be_static || wholes.contains({symbol.text, ""})) symbol.source.clear();
  }
}

/// Merges the symbols at one address into a function. The name that a programmer is most likely to
/// have written comes first.
Function merged_function(std::span<const Symbol> aliases) {
  std::vector<std::pair<Name, const Symbol*>> named;
  for (const Symbol& symbol : aliases)
    named.emplace_back(name_of(std::string(symbol.text)), &symbol);
  std::ranges::sort(named, {}, [](const auto& each) {
    const Name& name = each.first;
    return std::tuple(name.full.find_first_not_of('_'), name.full.size(), name.full, name.hash);
  });
  Function function{.ranges = {named.front().second->range}};
  for (const auto& each : named) {
    const Name& name = each.first;
    const auto is_same = [&](const Name& known) {
      return name.hash == known.hash &&
             (name.full == known.full || is_spelling_of(name.full, known.full));
    };
    if (std::ranges::none_of(function.names, is_same)) function.names.push_back(name);
    function.ranges.front().end = std::max(function.ranges.front().end, each.second->range.end);
  }
  // Rust's "files" are units of code generation, and its names are unique without them.
  if (!function.names.front().is_rust) function.source = named.front().second->source;
  return function;
}

}  // namespace

std::uint64_t Function::bytes() const {
  std::uint64_t total = 0;
  for (const Range& range : ranges) total += range.end - range.start;
  return total;
}

std::vector<Function> functions_of(std::vector<Symbol> symbols) {
  clear_sources_of_parts(symbols);
  std::ranges::stable_sort(symbols, {}, &Symbol::start);
  std::vector<Function> functions;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> indices;
  std::map<std::string, int> uses;
  for (auto first = symbols.begin(); first != symbols.end();) {
    const auto last =
        std::ranges::upper_bound(first, symbols.end(), first->start(), {}, &Symbol::start);
    Function piece = merged_function({&*first, static_cast<std::size_t>(last - first)});
    first = last;
    const Name& name = piece.names.front();
    const auto [known, is_new] =
        indices.try_emplace({name.full, name.hash, piece.source}, functions.size());
    if (is_new) {
      if (!name.is_rust && name.family == name.full) ++uses[name.full];
      functions.push_back(std::move(piece));
      continue;
    }
    Function& function = functions[known->second];
    function.ranges.push_back(piece.ranges.front());
    if (piece.names.size() > function.names.size()) function.names = std::move(piece.names);
  }
  for (Function& function : functions) function.has_namesake = uses[function.names[0].full] > 1;
  return functions;
}

}  // namespace counters::profile
