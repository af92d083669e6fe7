// Measures for another counterctl, which keeps the result.
#pragma once

#include "client/connection/link.hpp"

namespace counters::client {

using Variables = google::protobuf::RepeatedPtrField<std::string>;

/// This process's own, with these NAME=VALUE set.
std::vector<std::string> own_environment_with(const Variables& variables);

/// Under a lease. A failure is in the run, except for an interruption, which throws a STOPPED
/// Failure.
v1::Run measure(const remote::Measurement& measurement, const Arguments& arguments, Link& link);

}  // namespace counters::client
