// From the symbols of C, C++, Rust and Go to the names of functions.
#pragma once

#include <string>
#include <string_view>

namespace counters::profile {

struct Name {
  std::string full;
  std::string family;  ///< Without template or generic arguments; `full` if it has none.
  std::string hash;    ///< Rust's legacy symbols tell instantiations apart by nothing else.
  bool is_rust = false;
};

/// Without its version, and without the suffix of a part or a copy that the compiler made of it.
std::string_view original_symbol(std::string_view symbol);

Name name_of(const std::string& symbol);

/// Whether `alias` is only a library's internal name for `name`, as __GI___libc_free is for free.
bool is_spelling_of(std::string_view alias, std::string_view name);

}  // namespace counters::profile
