#include "experiments/templates.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <optional>
#include <regex>

#include "base/command_line.hpp"
#include "base/failure.hpp"

namespace counters::experiments {
namespace {

constexpr std::string_view kSplitMark = "...";

bool is_placeholder_name(std::string_view name) {
  const auto is_letter = [](char c) {
    return std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '_';
  };
  return !name.empty() && is_letter(name.front()) && std::ranges::all_of(name, [&](char c) {
    return is_letter(c) || c == '-' || (c >= '0' && c <= '9');
  });
}

/// Text, and the placeholder that follows it, if any.
struct Piece {
  std::string text, name;
  bool splits = false;
};

/// Splits `text` at its placeholders. Braces around anything but a name are literal text, and so is
/// a shell's ${NAME}.
std::vector<Piece> pieces_of(std::string_view text) {
  std::vector<Piece> pieces(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool opens = text[at] == '{' && (at == 0 || text[at - 1] != '$');
    const std::size_t close = opens ? text.find_first_of("{}", at + 1) : std::string_view::npos;
    const bool closes = close != std::string_view::npos && text[close] == '}';
    std::string_view name = closes ? text.substr(at + 1, close - at - 1) : "";
    const bool splits = name.ends_with(kSplitMark);
    if (splits) name.remove_suffix(kSplitMark.size());
    if (!is_placeholder_name(name)) {
      pieces.back().text += text[at];
    } else if (at > 0 && text[at - 1] == '{' && text.substr(close).starts_with("}}")) {
      pieces.back().text += text.substr(at + 1, close - at);
      at = close + 1;
    } else {
      pieces.back().name = name;
      pieces.back().splits = splits || name == "flags";
      pieces.emplace_back();
      at = close;
    }
  }
  return pieces;
}

/// The whole numbers of `FIRST..LAST`, upwards or downwards. Any other text is one value.
std::vector<std::string> expand_range(const std::string& text) {
  constexpr long kMostValues = 64;  // The most combinations that a run may have.
  static const std::regex range(R"((0|-?[1-9][0-9]{0,14})\.\.(0|-?[1-9][0-9]{0,14}))");
  std::smatch ends;
  if (text.size() > 40 || !std::regex_match(text, ends, range)) return {text};
  const long first = std::stol(ends[1]);
  const long last = std::stol(ends[2]);
  if (std::abs(last - first) >= kMostValues) {
    throw Failure(Failure::kInvalid, "the range {} has more than {} values", text, kMostValues);
  }
  std::vector<std::string> values{std::to_string(first)};
  for (long value = first; value != last;)
    values.push_back(std::to_string(first < last ? ++value : --value));
  return values;
}

const std::string& value_of(const Piece& piece, const Values& values) {
  const auto found = values.find(piece.name);
  if (found != values.end()) return found->second;
  throw Failure(
      Failure::kInvalid,
      "{{{0}}} has no value; give --set {0}=VALUE, or write {{{{{0}}}}} for the text itself",
      piece.name);
}

std::vector<std::string> words_of(const Piece& piece, const Values& values) {
  const std::string& value = value_of(piece, values);
  if (value.empty()) return {};
  if (!piece.splits) return {value};
  // The dummy first word keeps split_command from refusing a value that starts with NAME=VALUE.
  std::vector<std::string> words = split_command("_ " + value);
  words.erase(words.begin());
  return words;
}

/// Parses a shell command line just enough to know which quotes are open.
class QuoteTracker {
 public:
  /// The innermost open quote, `'` or `"`. Any other character means that no quote is open.
  char open() const { return nesting_.back(); }

  void read(std::string_view text) {
    for (const char c : text) {
      if (!std::exchange(is_escaped_, false)) take(c);
      previous_ = c;
    }
  }

 private:
  void take(char c) {
    const char closing = open() == '(' ? ')' : open() == '#' ? '\n' : open();
    const bool is_quoted = open() == '"';
    if (c == closing && nesting_.size() > 1) return nesting_.pop_back();
    if (open() == '\'' || open() == '#') return;
    is_escaped_ = c == '\\';
    const bool starts_word = std::string_view(" \t\n;").find(previous_) != std::string_view::npos;
    if (c == '`' || (c == '(' && (previous_ == '$' || !is_quoted)) ||
        (!is_quoted && (c == '\'' || c == '"' || (c == '#' && starts_word)))) {
      nesting_ += c;
    }
  }

  std::string nesting_ = " ";
  char previous_ = ' ';
  bool is_escaped_ = false;
};

// A value that would need quoting is passed in a shell variable, because the shell never parses a
// variable's contents as code.
std::string expand_for_shell(const std::string& line, const Values& values) {
  std::string assignments;
  std::string expanded;
  QuoteTracker quotes;
  int variables = 0;
  for (const Piece& piece : pieces_of(line)) {
    expanded += piece.text;
    quotes.read(piece.text);
    if (piece.name.empty()) continue;
    const char open = quotes.open();
    quotes.read("_");
    std::vector<std::string> words = open == '"' || open == '\''
                                         ? std::vector{value_of(piece, values)}
                                         : words_of(piece, values);
    for (std::string& word : words) {
      if (quote_argument(word) == word) continue;
      const std::string name = fmt::format("_v{}", ++variables);
      assignments += fmt::format("{}='{}'; ", name, boost::replace_all_copy(word, "'", "'\\''"));
      const char* around = open == '"' ? "" : "\"";
      word = fmt::format("{0}{1}${{{2}}}{1}{0}", open == '\'' ? "'" : "", around, name);
    }
    expanded += fmt::format("{}", fmt::join(words, " "));
  }
  return assignments + expanded;
}

}  // namespace

void add_value(Settings& settings, const std::string& name, const std::string& value) {
  if (!is_placeholder_name(name)) {
    throw Failure(
        Failure::kInvalid,
        "'{}' is not a valid name; use letters, digits, - and _, and start with a letter or _",
        name);
  }
  auto known = std::ranges::find(settings, name, &Setting::name);
  if (known == settings.end()) known = settings.insert(known, {name});
  if (std::ranges::count(known->values, value) > 0) {
    throw Failure(Failure::kInvalid, "{} has the value '{}' twice", name, value);
  }
  known->values.push_back(value);
}

void add_setting(Settings& settings, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw Failure(Failure::kInvalid, "'{}' is not NAME=VALUE or NAME=A,B", text);
  }
  std::vector<std::string> values(1);
  for (std::size_t at = equals + 1; at < text.size(); ++at) {
    if (text[at] == ',') {
      values.emplace_back();
    } else {
      values.back() += text.compare(at, 2, "\\,") == 0 ? text[++at] : text[at];
    }
  }
  for (const std::string& item : values) {
    for (const std::string& value : expand_range(item))
      add_value(settings, text.substr(0, equals), value);
  }
}

std::vector<Values> combinations(const Settings& settings, std::size_t most) {
  std::vector<Values> all(1);
  for (const Setting& setting : settings) {
    if (all.size() * setting.values.size() > most) {
      throw Failure(Failure::kInvalid, "the values of --set make more than {} combinations", most);
    }
    for (const Values& before : std::exchange(all, {})) {
      for (const std::string& value : setting.values)
        all.emplace_back(before)[setting.name] = value;
    }
  }
  return all;
}

std::string describe_values(const Settings& settings, const Values& values) {
  std::vector<std::string> parts;
  for (const Setting& setting : settings) {
    if (setting.values.size() == 1) continue;
    parts.push_back(setting.name + "=" + quote_argument(values.at(setting.name)));
  }
  return fmt::format("{}", fmt::join(parts, " "));
}

std::set<std::string> placeholders_in(const std::string& text) {
  std::set<std::string> names;
  for (const Piece& piece : pieces_of(text)) names.insert(piece.name);
  names.erase("");
  return names;
}

std::string expand_text(const std::string& text, const Values& values) {
  std::string expanded;
  for (const Piece& piece : pieces_of(text)) {
    expanded += piece.name.empty() ? piece.text : piece.text + value_of(piece, values);
  }
  return expanded;
}

CommandTemplate::CommandTemplate(const std::string& line, bool shell)
    : words_(shell && !line.empty() ? std::vector{line} : split_command(line)), shell_(shell) {}

CommandTemplate::CommandTemplate(std::vector<std::string> words) : words_(std::move(words)) {}

std::string CommandTemplate::text() const { return fmt::format("{}", fmt::join(words_, " ")); }

std::set<std::string> CommandTemplate::placeholders() const {
  std::set<std::string> names;
  for (const std::string& word : words_) names.merge(placeholders_in(word));
  return names;
}

v1::Command CommandTemplate::expand(const Values& values) const {
  std::vector<std::string> arguments;
  if (shell_) arguments = {"/bin/sh", "-c", expand_for_shell(words_.front(), values)};
  for (const std::string& word : shell_ ? std::vector<std::string>() : words_) {
    const std::vector<Piece> pieces = pieces_of(word);
    if (pieces.size() == 2 && pieces[0].text.empty() && pieces[1].text.empty()) {
      std::ranges::move(words_of(pieces[0], values), std::back_inserter(arguments));
    } else {
      arguments.push_back(expand_text(word, values));
    }
  }
  if (arguments.empty()) throw Failure(Failure::kInvalid, "the command is empty");
  v1::Command command;
  command.mutable_arguments()->Add(arguments.begin(), arguments.end());
  return command;
}

}  // namespace counters::experiments
