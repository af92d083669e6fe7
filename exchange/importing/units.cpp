#include "exchange/importing/units.hpp"

#include <algorithm>
#include <span>

#include "exchange/importing/imported_case.hpp"
#include "exchange/importing/lines.hpp"

namespace counters::exchange {
namespace {

struct UnitSize {
  std::string_view name;
  double size;
};

// The micro sign and the Greek letter mu look alike, and both are in use.
constexpr UnitSize kTimeUnits[] = {
    {"ps", 1e-3},          {"ns", 1},        {"nanoseconds", 1},    {"us", 1e3},
    {"\u00b5s", 1e3},      {"\u03bcs", 1e3}, {"microseconds", 1e3}, {"ms", 1e6},
    {"milliseconds", 1e6}, {"s", 1e9},       {"sec", 1e9},          {"seconds", 1e9},
    {"min", 60e9},         {"hr", 3600e9},   {"day", 86400e9}};
constexpr UnitSize kByteUnits[] = {{"B", 1},        {"bytes", 1},    {"KB", 1e3},
                                   {"kB", 1e3},     {"MB", 1e6},     {"GB", 1e9},
                                   {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}};
constexpr UnitSize kElementUnits[] = {
    {"elem", 1}, {"elements", 1}, {"Kelem", 1e3}, {"Melem", 1e6}, {"Gelem", 1e9}};

std::optional<double> size_among(std::span<const UnitSize> units, std::string_view name) {
  const auto found = std::ranges::find(units, name, &UnitSize::name);
  return found == units.end() ? std::nullopt : std::optional(found->size);
}

analysis::Figure rate_figure(double per_second, std::string_view of) {
  if (const auto bytes = size_among(kByteUnits, of)) {
    return imported_figure(kThroughput, "bytes/s", per_second * *bytes);
  }
  if (const auto elements = size_among(kElementUnits, of)) {
    return imported_figure("elements/s", "", per_second * *elements);
  }
  return imported_figure(fmt::format("{}/s", of), "", per_second);
}

}  // namespace

std::optional<double> nanoseconds_in(std::string_view unit) { return size_among(kTimeUnits, unit); }

analysis::Figure figure_by_unit(double value, std::string_view unit) {
  const std::size_t slash = unit.find('/');
  const std::string_view above = unit.substr(0, slash);
  const std::string_view below = slash == unit.npos ? "op" : unit.substr(slash + 1);
  if (const auto period = nanoseconds_in(below)) return rate_figure(value * (1e9 / *period), above);
  if (below == "op" || below == "iter") {
    if (const auto scale = nanoseconds_in(above)) {
      return imported_figure(kWallTime, "ns", value * *scale);
    }
    if (above == "B" || above == "bytes") return imported_figure(unit, "bytes", value);
  }
  return imported_figure(unit.empty() ? "value" : unit, "", value);
}

}  // namespace counters::exchange
