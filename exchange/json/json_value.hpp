// Views into valid JSON that know their line. A value of the wrong type throws Malformed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace counters::exchange {

struct JsonValue {
  std::string name;  ///< The name of the value's field or, for a list element, of the list's field.
  std::string_view json;
  std::size_t line = 0;

  bool is_object() const { return json.starts_with('{'); }
  bool is_list() const { return json.starts_with('['); }
  bool is_text() const { return json.starts_with('"'); }
  bool is_null() const { return json == "null"; }
  /// True for NaN as well.
  bool is_number() const;

  std::string text() const;
  bool flag() const;
  /// May be NaN.
  double number() const;
  /// The number times `scale`. Throws Malformed unless the result is finite and not negative.
  double amount(double scale = 1) const;
};

/// Walks a list without keeping its elements, of which there may be millions.
class JsonElements {
 public:
  explicit JsonElements(const JsonValue& list);

  /// Null after the last. The element is valid until the next call.
  const JsonValue* next();
  /// How many are still to come.
  std::size_t count() const;

 private:
  std::string_view rest_;
  std::size_t line_;
  JsonValue element_;
};

class JsonObject {
 public:
  explicit JsonObject(const JsonValue& value);

  std::size_t line() const { return line_; }
  const std::vector<JsonValue>& fields() const { return fields_; }
  /// The first field of that name, or null. A field whose value is JSON null counts as missing.
  const JsonValue* find(std::string_view name) const;
  const JsonValue& at(std::string_view name) const;
  /// Empty if it is missing.
  std::string text_of(std::string_view name) const;

 private:
  std::size_t line_;
  std::vector<JsonValue> fields_;
};

}  // namespace counters::exchange
