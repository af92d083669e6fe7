// Keeps equal names apart by numbering them.
#pragma once

#include <string>
#include <unordered_map>

namespace counters::exchange {

class UniqueNames {
 public:
  enum class Style {
    kParentheses,  ///< `name (2)`
    kGo,           ///< `name#02`
  };

  explicit UniqueNames(Style style = Style::kParentheses) : style_(style) {}

  /// Returns `name` itself the first time, and after that `name` with the next free number.
  std::string claim(const std::string& name);

 private:
  Style style_;
  std::unordered_map<std::string, int> uses_;
};

}  // namespace counters::exchange
