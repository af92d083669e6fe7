#include "formats/json.hpp"

#include <google/protobuf/util/json_util.h>

#include "proto/failure.hpp"

namespace counters::formats {

std::string to_json(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  if (!status.ok()) throw Failure(v1::Error::INTERNAL, "cannot write JSON: {}", status.ToString());
  return json;
}

}  // namespace counters::formats
