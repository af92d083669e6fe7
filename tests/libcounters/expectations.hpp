// What the tests of libcounters ask of readings and errors.
#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <cmath>
#include <string>
#include <string_view>

#include "counters/counters.hpp"

namespace counters::test {

using std::chrono_literals::operator""ms;
using std::chrono_literals::operator""ns;
using std::chrono_literals::operator""s;
using std::chrono_literals::operator""us;

inline testing::AssertionResult verdict(bool holds, std::string_view shown) {
  return testing::AssertionResult(holds) << "\n" << shown;
}

inline testing::AssertionResult contains(std::string_view text, std::string_view part) {
  return verdict(text.find(part) != std::string_view::npos, text);
}

/// NaN for a missing value, which fails every comparison.
inline double number(const Reading& reading, std::string_view name) {
  return reading.value(name).value_or(NAN);
}

inline testing::AssertionResult reads(const Reading& reading, std::string_view name, double value,
                                      Source source, Scope scope = Scope::kAll) {
  const Value* found = reading.find(name);
  return verdict(found != nullptr && found->value == value && found->source == source &&
                     found->scope == scope && found->reason.empty(),
                 reading.text());
}

inline testing::AssertionResult between(const Reading& reading, std::string_view name, double low,
                                        double high) {
  return verdict(number(reading, name) >= low && number(reading, name) <= high, reading.text());
}

/// The event is in the reading without a value, for a reason that contains `words`.
inline testing::AssertionResult lacks(const Reading& reading, std::string_view name,
                                      std::string_view words) {
  const Value* found = reading.find(name);
  return verdict(found != nullptr && !found->value && found->source == Source::kUnavailable &&
                     contains(found->reason, words),
                 reading.text());
}

inline std::string note_of(const Reading& reading, std::string_view name) {
  const Value* found = reading.find(name);
  return found != nullptr ? found->note : "no such value";
}

template <typename Action>
testing::AssertionResult refuses(const Action& action, ErrorCode code, std::string_view words) {
  try {
    action();
  } catch (const Error& error) {
    return verdict(error.code() == code && contains(error.what(), words), error.what());
  }
  return verdict(false, "nothing was thrown");
}

}  // namespace counters::test
