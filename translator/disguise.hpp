// The translator runs with the program's environment. Variables that its own dynamic linker would
// obey, such as LD_PRELOAD, are disguised until it has started.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace counters::translator {

/// The start of a name, and its disguise of the same length.
inline constexpr std::pair<std::string_view, std::string_view> kDisguises[] = {
    {"LD_", "\1D_"}, {"GLIBC_", "\1LIBC_"}};

/// `variable` is NAME=VALUE.
inline void disguise(std::string& variable) {
  for (const auto& [real, disguised] : kDisguises) {
    if (variable.starts_with(real)) variable.replace(0, real.size(), disguised);
  }
}

inline void undisguise(char* variable) {
  for (const auto& [real, disguised] : kDisguises) {
    if (std::string_view(variable).starts_with(disguised)) real.copy(variable, real.size());
  }
}

}  // namespace counters::translator
