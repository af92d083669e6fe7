#include "json_value.hpp"

#include <algorithm>
#include <cmath>

#include "json_document.hpp"
#include "lines.hpp"

namespace counters::exchange {
namespace {

constexpr std::size_t kMostJsonElements = 2'000'000;

Malformed mistyped(const JsonValue& value, std::string_view expected) {
  return {value.line, "\"{}\" must be {}, not {}", excerpt(value.name), expected,
          value.is_object() ? "an object"
          : value.is_list() ? "a list"
                            : excerpt(value.json, 40)};
}

std::size_t value_length(std::string_view json) {
  if (json.front() == '"') return quoted_length(json);
  if (json.front() != '{' && json.front() != '[') return json.find_first_of(",]} \t\r\n");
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

std::vector<JsonValue> children_of(const JsonValue& parent) {
  std::string_view rest = parent.json.substr(1);
  std::size_t line = parent.line;
  const auto take = [&](std::size_t length) {
    const std::string_view taken = rest.substr(0, length);
    line += std::ranges::count(taken, '\n');
    rest.remove_prefix(length);
    return taken;
  };
  const auto skip_punctuation = [&] { take(rest.find_first_not_of(",: \t\r\n")); };
  std::vector<JsonValue> children;
  for (skip_punctuation(); rest.size() > 1; skip_punctuation()) {
    if (children.size() == kMostJsonElements) {
      throw Malformed(line, "a list is past the limit of {} values", kMostJsonElements);
    }
    JsonValue& child = children.emplace_back();
    child.name = parent.is_object() ? unquoted(take(quoted_length(rest))) : parent.name;
    skip_punctuation();
    child.line = line;
    child.json = take(value_length(rest));
  }
  return children;
}

}  // namespace

bool JsonValue::is_number() const {
  return json == "\"NaN\"" || json.starts_with('-') || is_digit(json.front());
}

std::string JsonValue::text() const {
  if (!json.starts_with('"')) throw mistyped(*this, "text");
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

std::vector<JsonValue> JsonValue::elements() const {
  if (!is_list()) throw mistyped(*this, "a list");
  return children_of(*this);
}

JsonObject::JsonObject(const JsonValue& value) : line_(value.line) {
  if (!value.is_object()) throw mistyped(value, "an object");
  fields_ = children_of(value);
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
