// Figures for people: three significant digits and a unit.
#pragma once

#include <google/protobuf/timestamp.pb.h>

#include <string>
#include <string_view>

namespace counters::views {

/// `0.0123`, `1.20`, `456`; from 1000 on, whole.
std::string significant(double value);
/// `2,441,407`.
std::string grouped(double value);
/// By the unit of a metric: `1.23 ms`, `45.6 GB/s`, `3.20 GHz`, `7.89M`.
std::string quantity(double value, std::string_view unit);

/// `2026-01-31 14:05:09`.
std::string local_time(const google::protobuf::Timestamp& time);

}  // namespace counters::views
