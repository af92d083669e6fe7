#include "base/command_line.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <optional>

#include "base/failure.hpp"

namespace counters {
namespace {

bool is_among(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

bool is_name_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

class Splitter {
 public:
  explicit Splitter(std::string_view line) : line_(line) {}

  std::vector<std::string> split() && {
    at_ = line_.find_first_not_of(" \t\r\n");
    const std::size_t end = line_.find_last_not_of(" \t\r\n") + 1;
    std::size_t name_end = at_;
    while (name_end < end && is_name_character(line_[name_end])) ++name_end;
    if (name_end > at_ && name_end < end && line_[name_end] == '=') refuse('=');
    while (at_ < end) take(line_[at_++]);
    end_word();
    return std::move(words_);
  }

 private:
  [[noreturn]] void refuse(char c) const {
    throw Failure(Failure::kInvalid,
                  "'{}' in the command \"{}\" is shell syntax; add --shell to run it with /bin/sh, "
                  "or quote it{}",
                  c, line_, c == '=' ? ", or set the variable with --env" : "");
  }

  char next_or_refuse(const char* missing) {
    if (at_ == line_.size()) {
      throw Failure(Failure::kInvalid, "the command \"{}\" lacks {}", line_, missing);
    }
    return line_[at_++];
  }

  std::string& word() { return word_ ? *word_ : word_.emplace(); }

  void end_word() {
    if (word_) words_.push_back(*std::exchange(word_, std::nullopt));
  }

  void take_escaped(char c) {
    if (c != '\n') word() += c;
  }

  void take_quoted(char quote) {
    constexpr char kMissing[] = "a closing quote";
    word();
    for (char c = 0; (c = next_or_refuse(kMissing)) != quote;) {
      if (quote == '"' && is_among(c, "$`")) refuse(c);
      if (quote == '"' && c == '\\' && at_ < line_.size() && is_among(line_[at_], "$`\"\\\n")) {
        take_escaped(line_[at_++]);
      } else {
        word() += c;
      }
    }
  }

  void take(char c) {
    if (is_among(c, "|&;<>()$`*?[\n") || (!word_ && is_among(c, "~#"))) refuse(c);
    if (is_among(c, " \t")) return end_word();
    if (is_among(c, "'\"")) return take_quoted(c);
    if (c == '\\') return take_escaped(next_or_refuse("a character after its last backslash"));
    word() += c;
  }

  std::string_view line_;
  std::size_t at_ = 0;
  std::optional<std::string> word_;
  std::vector<std::string> words_;
};

}  // namespace

std::vector<std::string> split_command(std::string_view line) {
  if (line.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    throw Failure(Failure::kInvalid, "the command is empty");
  }
  return Splitter(line).split();
}

std::string quote_argument(std::string_view argument) {
  std::string text(argument);
  if (printable(text) != text) {
    boost::replace_all(text, "\\", "\\\\");
    boost::replace_all(text, "'", "\\'");
    return "$'" + printable(text) + "'";
  }
  const auto is_plain = [](char c) {
    return is_name_character(c) || is_among(c, "@%+=:,./-") || (c & 0x80) != 0;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  return "'" + boost::replace_all_copy(text, "'", "'\\''") + "'";
}

}  // namespace counters
