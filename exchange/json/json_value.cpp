#include "exchange/json/json_value.hpp"

#include <algorithm>
#include <cmath>

#include "exchange/importing/lines.hpp"
#include "exchange/json/json_document.hpp"

namespace counters::exchange {
namespace {

constexpr std::size_t kMostJsonFields = 2'000'000;

Malformed mistyped(const JsonValue& value, std::string_view expected) {
  return {value.line, "\"{}\" must be {}, not {}", excerpt(value.name), expected,
          value.is_object() ? "an object"
          : value.is_list() ? "a list"
                            : excerpt(value.json, 40)};
}

std::size_t value_length(std::string_view json) {
  if (json.front() == '"') return quoted_length(json);
  if (json.front() != '{' && json.front() != '[') {
    const auto ends_it = [](char c) { return c == ',' || c == ']' || c == '}' || is_blank(c); };
    return std::ranges::find_if(json, ends_it) - json.begin();
  }
  std::size_t at = 0;
  int depth = 0;
  do {
    const char c = json[at];
    if (c == '{' || c == '[') ++depth;
    if (c == '}' || c == ']') --depth;
    at += c == '"' ? quoted_length(json.substr(at)) : 1;
  } while (depth > 0);
  return at;
}

/// Skips commas, colons and blanks. Returns false if only the closing bracket is left.
bool skip_punctuation(std::string_view& rest, std::size_t& line) {
  for (; rest.front() == ',' || rest.front() == ':' || is_blank(rest.front());
       rest.remove_prefix(1)) {
    if (rest.front() == '\n') ++line;
  }
  return rest.size() > 1;
}

std::string_view take_value(std::string_view& rest, std::size_t& line) {
  const std::string_view value = rest.substr(0, value_length(rest));
  if (value.front() == '{' || value.front() == '[') line += std::ranges::count(value, '\n');
  rest.remove_prefix(value.size());
  return value;
}

}  // namespace

bool JsonValue::is_number() const {
  return json == "\"NaN\"" || json.starts_with('-') || is_digit(json.front());
}

std::string JsonValue::text() const {
  if (!is_text()) throw mistyped(*this, "text");
  return unquoted(json);
}

bool JsonValue::flag() const {
  if (json != "true" && json != "false") throw mistyped(*this, "true or false");
  return json == "true";
}

double JsonValue::number() const {
  if (!is_number()) throw mistyped(*this, "a number");
  return to_number(json).value_or(NAN);
}

double JsonValue::amount(double scale) const {
  const double value = number() * scale;
  if (!std::isfinite(value) || value < 0) throw mistyped(*this, "a finite number of 0 or more");
  return value;
}

JsonElements::JsonElements(const JsonValue& list)
    : rest_(list.json.substr(1)), line_(list.line), element_{list.name} {
  if (!list.is_list()) throw mistyped(list, "a list");
}

const JsonValue* JsonElements::next() {
  if (!skip_punctuation(rest_, line_)) return nullptr;
  element_.line = line_;
  element_.json = take_value(rest_, line_);
  return &element_;
}

std::size_t JsonElements::count() const {
  std::size_t count = 0;
  for (JsonElements ahead = *this; ahead.next() != nullptr;) ++count;
  return count;
}

JsonObject::JsonObject(const JsonValue& value) : line_(value.line) {
  constexpr std::size_t kUsualFields = 16;
  if (!value.is_object()) throw mistyped(value, "an object");
  fields_.reserve(kUsualFields);
  std::string_view rest = value.json.substr(1);
  for (std::size_t line = line_; skip_punctuation(rest, line);) {
    if (fields_.size() == kMostJsonFields) {
      throw Malformed(line, "an object is past the limit of {} fields", kMostJsonFields);
    }
    JsonValue& field = fields_.emplace_back();
    field.name = unquoted(take_value(rest, line));
    skip_punctuation(rest, line);
    field.line = line;
    field.json = take_value(rest, line);
  }
}

const JsonValue* JsonObject::find(std::string_view name) const {
  const auto found = std::ranges::find(fields_, name, &JsonValue::name);
  return found == fields_.end() || found->is_null() ? nullptr : &*found;
}

const JsonValue& JsonObject::at(std::string_view name) const {
  const auto found = std::ranges::find(fields_, name, &JsonValue::name);
  if (found != fields_.end()) return *found;
  throw Malformed(line_, "the object that starts here has no \"{}\"", name);
}

std::string JsonObject::text_of(std::string_view name) const {
  const JsonValue* value = find(name);
  return value != nullptr ? value->text() : "";
}

}  // namespace counters::exchange
