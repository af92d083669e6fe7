#include "exchange/json/json_document.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace counters::exchange {
namespace {

constexpr int kDeepestJson = 64;

/// A SAX handler that only checks syntax. It builds no tree, so a document costs no memory beyond
/// its text.
struct SyntaxCheck : nlohmann::json::json_sax_t {
  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool start_object(std::size_t) override { return true; }
  bool key(string_t&) override { return true; }
  bool end_object() override { return true; }
  bool start_array(std::size_t) override { return true; }
  bool end_array() override { return true; }
  bool parse_error(std::size_t at, const std::string&,
                   const nlohmann::json::exception& error) override {
    position = at;
    const std::string_view text = error.what();
    const std::size_t dash = text.find(" - ");
    problem = excerpt(text.substr(dash == text.npos ? text.find(' ') + 1 : dash + 3), 120);
    return false;
  }

  std::size_t position = 0;
  std::string problem;
};

std::size_t line_at(std::string_view text, std::size_t position, std::size_t first_line) {
  return first_line + std::ranges::count(text.substr(0, position), '\n');
}

std::optional<Malformed> check_syntax(const std::string& json, std::size_t line) {
  SyntaxCheck check;
  if (nlohmann::json::sax_parse(json, &check)) return std::nullopt;
  const std::size_t last = json.find_last_not_of(kBlanks);
  return Malformed(line_at(json, std::min(check.position - 1, last), line), "{}: {}",
                   check.position > json.size() ? "the JSON is cut short" : "this is not JSON",
                   check.problem);
}

bool is_valid_text(std::string_view quoted) {
  if (std::ranges::all_of(quoted, [](char c) { return c >= ' ' && c <= '~'; })) return true;
  return is_utf8(quoted) && std::ranges::none_of(quoted, [](unsigned char c) { return c < 0x20; });
}

void append_escaped(std::string_view quoted, std::string& json) {
  while (!quoted.empty()) {
    const std::string_view plain = quoted.substr(0, quoted.find('\\'));
    for (const char c : printable(plain)) json.append(c == '\\' ? 2 : 1, c);
    const std::string_view escape = quoted.substr(plain.size(), 2);
    json += escape;
    quoted.remove_prefix(plain.size() + escape.size());
  }
}

std::string_view first_json_token(std::string_view json) {
  if (json.front() == '"') return json.substr(0, quoted_length(json));
  const auto is_in_word = [](char c) {
    return is_digit(c) || is_lower(c) || (c >= 'A' && c <= 'Z') || c == '-' || c == '.';
  };
  const std::size_t length = std::ranges::find_if_not(json, is_in_word) - json.begin();
  return json.substr(0, std::max<std::size_t>(length, 1));
}

bool is_non_finite(std::string_view token) {
  return token.size() >= 3 && !is_digit(token.back()) &&
         !std::isfinite(to_number(token).value_or(0));
}

}  // namespace

std::size_t quoted_length(std::string_view json) {
  for (std::size_t at = 1; at < json.size(); ++at) {
    if (json[at] == '"') return at + 1;
    if (json[at] == '\n') return at;
    if (json[at] == '\\') ++at;
  }
  return json.size();
}

JsonDocument scan_json(std::string_view input, std::size_t line) {
  JsonDocument document;
  int depth = 0;
  std::string_view section;
  bool is_google = false;
  std::size_t copied = 0;  // Input that needs no change is copied in long stretches.
  const auto copy_up_to_token = [&] {
    document.text += input.substr(copied, document.length - copied);
  };
  do {
    const std::string_view rest = input.substr(document.length);
    std::string_view token = first_json_token(rest);
    const char first = token.front();
    const auto leave_out_token = [&] {
      copy_up_to_token();
      copied = document.length + token.size();
    };
    if (is_google && depth == 2 && section == "\"benchmarks\"" && !contains(" \t\r\n,{}]", token)) {
      token = rest.substr(0, rest.find('\n'));
      leave_out_token();
    } else if (first == '"') {
      if (depth == 1) section = token;
      is_google = is_google || token == "\"num_cpus\"" || token == "\"cpu_time\"";
      if (!is_valid_text(token)) {
        leave_out_token();
        append_escaped(token, document.text);
      }
    } else if (first == '\0' || is_non_finite(token)) {
      leave_out_token();
      // The parser would take a NUL for the end of the input.
      document.text += first == '\0' ? "?" : "\"NaN\"";
    } else {
      if (first == '{' || first == '[') ++depth;
      if (first == '}' || first == ']') --depth;
    }
    document.length += token.size();
  } while (depth > 0 && depth <= kDeepestJson && document.length < input.size());
  copy_up_to_token();
  document.defect = depth > kDeepestJson
                        ? Malformed(line_at(input, document.length, line),
                                    "the JSON is nested more than {} deep", kDeepestJson)
                        : check_syntax(document.text, line);
  return document;
}

std::string unquoted(std::string_view json) {
  if (!contains(json, "\\")) return std::string(json.substr(1, json.size() - 2));
  return nlohmann::json::parse(json).get<std::string>();
}

}  // namespace counters::exchange
