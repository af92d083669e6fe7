#pragma once

#include <google/protobuf/message.h>

#include <string>

namespace counters::views {

/// With the schema's field names. A true zero is printed, and a missing value is left out.
std::string to_json(const google::protobuf::Message& message);

}  // namespace counters::views
