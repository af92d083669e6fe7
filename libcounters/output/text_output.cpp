// Readings and regions as text for people. The program's locale has no effect on it.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <ostream>

#include "counters/regions.hpp"
#include "libcounters/counting/access.hpp"
#include "libcounters/regions/region_registry.hpp"

namespace counters {
namespace {

std::string fixed(double number, int decimals) {
  char buffer[400];  // The largest double has 309 digits.
  const auto result =
      std::to_chars(buffer, std::end(buffer), number, std::chars_format::fixed, decimals);
  std::string text(buffer, result.ptr);
  for (std::size_t at = std::min(text.find('.'), text.size()); at > 3;) text.insert(at -= 3, ",");
  return text;
}

/// At least four significant digits, so that a small value never prints as 0.
std::string figure(double number) {
  if (number == std::floor(number) || number >= 1000) return fixed(number, 0);
  return fixed(number, std::min(20, 3 - static_cast<int>(std::floor(std::log10(number)))));
}

std::string provenance(const Value& value) {
  constexpr const char* kSources[] = {"",         "hardware",  "scaled",
                                      "software", "estimated", "simulated"};
  std::string text = kSources[static_cast<std::size_t>(value.source)];
  if (value.source == Source::kScaled && value.enabled.count() > 0) {
    const auto running = static_cast<double>(value.running.count());
    text += " from " + fixed(100 * running / static_cast<double>(value.enabled.count()), 1) +
            "% of the time";
  }
  if (value.scope == Scope::kUser) text += ", user space only";
  if (value.scope == Scope::kKernel) text += ", kernel only";
  return text;
}

/// One line for each distinct note, prefixed with the names of the values that carry it.
std::string notes(const Reading& reading, const std::string& indent) {
  std::vector<std::pair<std::string_view, std::string>> names_by_note;
  for (std::size_t i = 0; i < reading.size(); ++i) {
    const Value& value = reading[i];
    if (!value.value || value.note.empty()) continue;
    const auto known = std::find_if(names_by_note.begin(), names_by_note.end(),
                                    [&](const auto& entry) { return entry.first == value.note; });
    if (known == names_by_note.end()) {
      names_by_note.emplace_back(value.note, value.name);
    } else {
      known->second.append(", ").append(value.name);
    }
  }
  std::string text;
  for (const auto& [note, names] : names_by_note) {
    text.append(indent).append("(").append(names).append(": ").append(note).append(")\n");
  }
  return text;
}

std::string lines(const Reading& reading, const std::string& indent) {
  constexpr std::size_t kFigureWidth = 15;
  std::size_t name_width = 0;
  for (std::size_t i = 0; i < reading.size(); ++i) {
    name_width = std::max(name_width, reading[i].name.size());
  }
  std::string text;
  for (std::size_t i = 0; i < reading.size(); ++i) {
    const Value& value = reading[i];
    const std::string number = value.value ? figure(*value.value) : "-";
    std::string unit = value.value ? value.unit : "";
    unit.resize(std::max<std::size_t>(unit.size(), 2), ' ');
    text.append(indent).append(value.name).append(name_width - value.name.size() + 1, ' ');
    text.append(kFigureWidth - std::min(kFigureWidth, number.size()), ' ').append(number);
    text.append(" ").append(unit).append("  ");
    text.append(value.value ? provenance(value) : "unavailable: " + value.reason).append("\n");
  }
  const auto& contents = detail::Access::contents(reading);
  if (contents.items) text += indent + "(per item, of " + figure(*contents.items) + ")\n";
  if (contents.overhead_subtracted) text += indent + "(less the cost of measuring)\n";
  return text + notes(reading, indent);
}

std::string counted(std::uint64_t count, const std::string& noun) {
  return figure(static_cast<double>(count)) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace

std::string Reading::text() const { return lines(*this, ""); }

std::ostream& operator<<(std::ostream& out, const Reading& reading) {
  return out << reading.text();
}

std::string regions_text() {
  const detail::RegionReport report = detail::report_regions();
  std::string text;
  for (const RegionTotal& region : report.regions) {
    std::string path = region.path;
    std::replace_if(
        path.begin(), path.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    text +=
        path + ": " + counted(region.calls, "call") + " on " + counted(region.threads, "thread");
    if (region.open > 0) text += ", and " + counted(region.open, "call") + " still open";
    text += "\n" + lines(region.reading, "  ");
  }
  if (report.dropped > 0) text += counted(report.dropped, "call") + " not counted on their own\n";
  return text;
}

}  // namespace counters
