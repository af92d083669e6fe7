#include "views/document/numbers.hpp"

#include <fmt/chrono.h>

#include <cmath>
#include <ctime>
#include <initializer_list>

namespace counters::views {
namespace {

std::string with_prefix(double value, double step, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; unit + 1 != units.end() && std::abs(value) >= 999.5; ++unit) value /= step;
  return significant(value) + *unit;
}

}  // namespace

std::string significant(double value) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{}", std::abs(value));
  // Rounding comes first, as it may carry into another digit.
  const std::string rounded = fmt::format("{:.2e}", value);
  const int exponent = std::stoi(rounded.substr(rounded.find('e') + 1));
  if (exponent < -3) return fmt::format("{:.0e}", value);
  return fmt::format("{:.{}f}", value, std::max(0, 2 - exponent));
}

std::string grouped(double value) {
  std::string digits = fmt::format("{:.0f}", std::abs(value));
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return (value <= -0.5 ? "-" : "") + digits;
}

std::string quantity(double value, std::string_view unit) {
  if (unit == "ns") return with_prefix(value, 1000, {" ns", " us", " ms", " s"});
  if (unit == "Hz") return with_prefix(value, 1000, {" Hz", " kHz", " MHz", " GHz"});
  if (unit == "bytes/s") {
    return with_prefix(value, 1000, {" B/s", " kB/s", " MB/s", " GB/s", " TB/s"});
  }
  if (unit == "bytes") return with_prefix(value, 1024, {" B", " KiB", " MiB", " GiB", " TiB"});
  return with_prefix(value, 1000, {"", "k", "M", "G", "T", "P"}) + (unit.empty() ? "" : " ") +
         std::string(unit);
}

std::string local_time(const google::protobuf::Timestamp& time) {
  const std::time_t seconds = time.seconds();
  std::tm parts{};
  localtime_r(&seconds, &parts);
  return fmt::format("{:%Y-%m-%d %H:%M:%S}", parts);
}

}  // namespace counters::views
