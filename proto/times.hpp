// Between std::chrono and the protocol's durations and timestamps.
#pragma once

#include <google/protobuf/duration.pb.h>
#include <google/protobuf/timestamp.pb.h>

#include "base/quantities.hpp"

namespace counters {

/// Saturates at a century either way, as a message may hold any number.
Nanoseconds from_proto(const google::protobuf::Duration& duration);
google::protobuf::Duration to_proto(Nanoseconds duration);
/// Saturates at years 1 and 9999.
std::int64_t to_microseconds(const google::protobuf::Timestamp& time);
google::protobuf::Timestamp current_time();

}  // namespace counters
