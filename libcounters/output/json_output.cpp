// Readings and regions as JSON. docs/regions-format.md describes both.
#include <nlohmann/json.hpp>

#include <unistd.h>

#include "counters/regions.hpp"
#include "libcounters/counting/access.hpp"
#include "libcounters/regions/region_registry.hpp"

namespace counters {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kRegionsFormatVersion = 1;

Json to_json(const Value& value) {
  Json json = {{"name", value.name}, {"source", to_string(value.source)}};
  if (!value.value) {
    json["reason"] = value.reason;
    if (value.is_doubtful_zero) json["doubtful_zero"] = true;
    return json;
  }
  json["scope"] = to_string(value.scope);
  json["unit"] = value.unit;
  json["value"] = *value.value;
  if (value.source != Source::kEstimated && value.event != "ipc") json["raw"] = value.raw;
  if (value.enabled.count() > 0) {
    json["enabled_ns"] = value.enabled.count();
    json["running_ns"] = value.running.count();
  }
  if (!value.note.empty()) json["note"] = value.note;
  return json;
}

Json to_json(const Reading& reading) {
  const auto& contents = detail::Access::contents(reading);
  Json json = {{"spans", contents.spans}, {"overhead_subtracted", contents.overhead_subtracted}};
  if (contents.items) json["items"] = *contents.items;
  for (const Value& value : contents.values) json["values"].push_back(to_json(value));
  return json;
}

std::string one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string Reading::json() const { return one_line(to_json(*this)); }

std::string regions_json() {
  const detail::RegionReport report = detail::report_regions();
  Json json = {{"format", "counters-regions"},
               {"version", kRegionsFormatVersion},
               {"pid", getpid()},
               {"dropped", report.dropped},
               {"regions", Json::array()}};
  for (const RegionTotal& region : report.regions) {
    json["regions"].push_back({{"path", region.path},
                               {"calls", region.calls},
                               {"threads", region.threads},
                               {"open", region.open},
                               {"reading", to_json(region.reading)}});
  }
  return one_line(json);
}

}  // namespace counters
