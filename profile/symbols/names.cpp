#include "profile/symbols/names.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>

#include "base/text.hpp"

// Otherwise libiberty declares a basename that conflicts with glibc's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <charconv>

namespace counters::profile {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::size_t kHashDigits = 16;

bool is_word_byte(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || (byte & 0x80) != 0;
}

/// The index of the hex digits in the hash, such as `17h0123456789abcdefE`, that ends a legacy Rust
/// symbol. kNone if there is no hash.
std::size_t find_hash(std::string_view symbol) {
  if (!symbol.starts_with("_ZN")) return kNone;
  for (std::size_t at = symbol.find("17h"); at != kNone; at = symbol.find("17h", at + 1)) {
    const std::size_t end = symbol.find_first_not_of("0123456789abcdef", at + 3);
    if (end == at + 3 + kHashDigits && (symbol.substr(end) == "E" || symbol.substr(end, 2) == "E."))
      return at + 3;
  }
  return kNone;
}

/// Copies and frees the string that a demangler returned, which may be null.
std::string owned_text(char* text) {
  const std::unique_ptr<char, void (*)(void*)> owner(text, free);
  return text != nullptr ? text : "";
}

/// The length of the C++ operator name at `at`, such as `operator<<`, whose brackets must not be
/// matched as pairs. 0 if there is no such name.
std::size_t operator_length(std::string_view name, std::size_t at) {
  constexpr std::string_view kWord = "operator";
  if (!name.substr(at).starts_with(kWord) || (at > 0 && is_word_byte(name[at - 1]))) return 0;
  for (const std::string_view sign :
       {"<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "()", "<", ">"}) {
    if (name.substr(at + kWord.size()).starts_with(sign)) return kWord.size() + sign.size();
  }
  return 0;
}

/// The index just past the bracket that closes the one at `at`.
std::size_t past_brackets(std::string_view name, std::size_t at, bool is_cpp) {
  int angles = 0;
  int others = 0;  // The depth of ( and [, inside which < and > may be comparisons or arrows.
  do {
    const char byte = name[at];
    if (byte == '(' || byte == '[') ++others;
    if (byte == ')' || byte == ']') --others;
    if (others == 0 && byte == '<') ++angles;
    if (others == 0 && byte == '>' && name[at - 1] != '-') --angles;
    at += std::max<std::size_t>(is_cpp ? operator_length(name, at) : 0, 1);
  } while (at < name.size() && (angles > 0 || others > 0));
  return at;
}

/// A C++ template's name without its template arguments; empty if `name` is not a template. The
/// parameter lists of enclosing functions and lambdas are removed too, since they may contain the
/// template's types.
std::string cpp_family(std::string_view name) {
  std::string family;
  bool is_template = false;
  for (std::size_t at = 0; at < name.size();) {
    std::size_t kept = operator_length(name, at);
    if (name.substr(at).starts_with("(anonymous ")) kept = 1;
    if (kept == 0 && (name[at] == '<' || name[at] == '(')) {
      is_template = is_template || name[at] == '<';
      if (family.ends_with(' ')) family.pop_back();
      at = past_brackets(name, at, true);
      continue;
    }
    kept = std::max<std::size_t>(kept, 1);
    family += name.substr(at, kept);
    at += kept;
  }
  return is_template ? family : "";
}

/// A Rust or Go name without its generic arguments. Only brackets that follow a name hold
/// arguments, so those of `<T as Trait>::f` and `<impl T>::f` stay.
std::string generic_family(std::string_view name, char opening) {
  std::string family;
  for (std::size_t at = 0; at < name.size();) {
    const bool is_turbofish = name.substr(at, 3) == "::<" && name.substr(at + 3, 5) != "impl ";
    if (is_turbofish || (name[at] == opening && at > 0 && is_word_byte(name[at - 1]))) {
      at = past_brackets(name, at + (is_turbofish ? 2 : 0), false);
    } else {
      family += name[at++];
    }
  }
  return family;
}

std::string_view without_prefixes(std::string_view name) {
  if (name.starts_with("__GI_")) name.remove_prefix(5);
  return name.substr(std::min(name.find_first_not_of('_'), name.size()));
}

}  // namespace

std::string_view original_symbol(std::string_view symbol) {
  symbol = symbol.substr(0, symbol.find('@'));
  if (const std::size_t hash = find_hash(symbol); hash != kNone)
    return symbol.substr(0, hash + kHashDigits + 1);
  if (symbol.starts_with("_Z") || symbol.starts_with("_R"))
    return symbol.substr(0, symbol.find('.'));
  for (const std::string_view suffix : {".cold", ".part", ".isra", ".constprop", ".llvm",
                                        ".lto_priv", ".localalias", ".specialized", ".__uniq"}) {
    const std::size_t at = symbol.find(suffix);
    if (at == kNone || at == 0) continue;
    const std::string_view behind = symbol.substr(at + suffix.size());
    if (behind.empty() || behind.front() == '.') symbol = symbol.substr(0, at);
  }
  return symbol;
}

std::string_view stem_of(std::string_view symbol) {
  if (symbol.starts_with("_R")) return "_R";
  if (!symbol.starts_with("_Z")) return symbol.substr(0, symbol.find('['));
  // Past the marks for a nested name and its qualifiers come names, each after its length.
  symbol.remove_prefix(std::min(symbol.find_first_not_of("ZNKVROL", 2), symbol.size()));
  std::size_t end = symbol.starts_with('S') ? 2 : 0;
  while (end < symbol.size()) {
    std::size_t length = 0;
    const char* const name =
        std::from_chars(&symbol[end], symbol.data() + symbol.size(), length).ptr;
    const std::string_view part = symbol.substr(name - symbol.data(), length);
    // Rust's older mangling has generic arguments within a name, and a hash as the last one.
    if (part.empty() || part.find('$') != kNone || symbol.substr(end).starts_with("17h")) break;
    end = name - symbol.data() + part.size();
  }
  return symbol.substr(0, end);
}

Name name_of(const std::string& symbol) {
  if (const std::string rust = printable(owned_text(rust_demangle(symbol.c_str(), 0)));
      !rust.empty()) {
    const std::size_t hash = find_hash(symbol);
    return {rust, generic_family(rust, '<'), hash == kNone ? "" : symbol.substr(hash, kHashDigits),
            true};
  }
  const auto demangled = [&](int options) {
    return printable(owned_text(cplus_demangle_v3(symbol.c_str(), options)));
  };
  if (const std::string cpp = demangled(DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP); !cpp.empty()) {
    const std::string family = cpp_family(demangled(DMGL_RET_DROP));
    return {cpp, family.empty() ? cpp : family};
  }
  const std::string plain = printable(symbol);
  return {plain, generic_family(plain, '[')};
}

bool is_spelling_of(std::string_view alias, std::string_view name) {
  const std::string_view core = without_prefixes(name);
  return (alias.starts_with('_') && alias.find(core) != kNone) || alias == std::string(core) + "64";
}

}  // namespace counters::profile
