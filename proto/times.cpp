#include "proto/times.hpp"

#include <google/protobuf/util/time_util.h>

#include <algorithm>

namespace counters {

using google::protobuf::util::TimeUtil;

Nanoseconds from_proto(const google::protobuf::Duration& duration) {
  return std::chrono::seconds(
             std::clamp<std::int64_t>(duration.seconds(), -kCenturySeconds, kCenturySeconds)) +
         Nanoseconds(duration.nanos());
}

google::protobuf::Duration to_proto(Nanoseconds duration) {
  return TimeUtil::NanosecondsToDuration(duration.count());
}

std::int64_t to_microseconds(const google::protobuf::Timestamp& time) {
  constexpr std::int64_t kEarliest = TimeUtil::kTimestampMinSeconds;
  constexpr std::int64_t kLatest = TimeUtil::kTimestampMaxSeconds;
  return std::clamp<std::int64_t>(time.seconds(), kEarliest, kLatest) * 1'000'000 +
         time.nanos() / 1000;
}

google::protobuf::Timestamp current_time() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return TimeUtil::MicrosecondsToTimestamp(
      std::chrono::duration_cast<std::chrono::microseconds>(now).count());
}

}  // namespace counters
