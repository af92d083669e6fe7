#include "exchange/json/parameters.hpp"

#include <fmt/format.h>

namespace counters::exchange {

std::map<std::string, std::string> parameters_in(const JsonValue* object) {
  if (object == nullptr) return {};
  std::map<std::string, std::string> values;
  const JsonObject named(*object);
  for (const JsonValue& each : named.fields()) {
    values[each.name] = each.is_number() ? std::string(each.json) : each.text();
  }
  return values;
}

std::string with_parameters(const std::string& name,
                            const std::map<std::string, std::string>& parameters) {
  std::string settings;
  for (const auto& [key, value] : parameters) settings += fmt::format(" {}={}", key, value);
  return settings.empty() ? name : name + " [" + settings.substr(1) + "]";
}

}  // namespace counters::exchange
