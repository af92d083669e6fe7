// From the symbols of C, C++, Rust and Go to the names of functions.
#pragma once

#include <string>
#include <string_view>

namespace counters::profile {

struct Name {
  std::string full;
  std::string family;  ///< Without template or generic arguments; `full` if it has none.
  /// The hash of a legacy Rust symbol, which is all that tells its instantiations apart.
  std::string hash;
  bool is_rust = false;
};

/// The symbol without its version, and without a suffix such as `.cold` or `.isra`, which marks a
/// part or a clone that the compiler made of the function.
std::string_view original_symbol(std::string_view symbol);

/// A start of the symbol that all functions of its family have. It takes no demangling, which for
/// all symbols of a large program would take a second.
std::string_view stem_of(std::string_view symbol);

Name name_of(const std::string& symbol);

/// Whether `alias` is only a library's internal name for `name`, as __GI___libc_free is for free.
bool is_spelling_of(std::string_view alias, std::string_view name);

}  // namespace counters::profile
