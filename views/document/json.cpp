#include "views/document/json.hpp"

#include <google/protobuf/util/json_util.h>

#include "base/failure.hpp"

namespace counters::views {
namespace {

/// protobuf 26 renamed the option.
void print_defaults_too(auto& options) {
  if constexpr (requires { options.always_print_fields_with_no_presence; }) {
    options.always_print_fields_with_no_presence = true;
  } else {
    options.always_print_primitive_fields = true;
  }
}

}  // namespace

std::string to_json(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = true;
  print_defaults_too(options);
  options.preserve_proto_field_names = true;
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  if (!status.ok()) throw Failure(Failure::kInternal, "cannot write JSON: {}", status.ToString());
  return json;
}

}  // namespace counters::views
