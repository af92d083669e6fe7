// The parameters of a benchmark, as hyperfine and JMH write them.
#pragma once

#include <map>
#include <string>

#include "exchange/json/json_value.hpp"

namespace counters::exchange {

/// The fields of an object of texts and numbers. Empty if `object` is null.
std::map<std::string, std::string> parameters_in(const JsonValue* object);

/// As in `sort [n=10 order=random]`. Just the name if there are no parameters.
std::string with_parameters(const std::string& name,
                            const std::map<std::string, std::string>& parameters);

}  // namespace counters::exchange
