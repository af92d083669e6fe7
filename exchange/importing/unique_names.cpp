#include "exchange/importing/unique_names.hpp"

#include <fmt/format.h>

namespace counters::exchange {

std::string UniqueNames::claim(const std::string& name) {
  int& uses = uses_[name];
  if (++uses == 1) return name;
  while (true) {
    std::string numbered = style_ == Style::kGo ? fmt::format("{}#{:02}", name, uses)
                                                : fmt::format("{} ({})", name, uses);
    if (uses_.emplace(numbered, 1).second) return numbered;
    ++uses;
  }
}

}  // namespace counters::exchange
