#include "exchange/perf/perf_line.hpp"

#include <algorithm>
#include <array>

#include "exchange/importing/lines.hpp"

namespace counters::exchange {
namespace {

constexpr std::size_t kLongestPerfLine = 4096;

struct PerfTail {
  std::string_view head;  ///< Everything before the field for the time counted.
  std::string_view separator;
  char point = '.';
  double percent = 0;
};

std::optional<double> perf_number(std::string_view text, char point) {
  const std::size_t at = text.find(point);
  if (!is_digits(text.substr(0, at))) return std::nullopt;
  if (at == text.npos) return to_number(text);
  if (!is_digits(text.substr(at + 1))) return std::nullopt;
  return to_number(fmt::format("{}.{}", text.substr(0, at), text.substr(at + 1)));
}

/// Parses the end of a line, assuming that `point` is the index of the decimal point in the
/// percentage counted. The separator is the text found both before and after the time counted.
std::optional<PerfTail> tail_around(std::string_view text, std::size_t point) {
  if (point + 3 > text.size()) return std::nullopt;
  const auto start_of = [&](std::size_t end, bool digits) {
    while (end > 0 && is_digit(text[end - 1]) == digits) --end;
    return end;
  };
  const std::size_t percent_at = start_of(point, true);
  const std::size_t separator_at = start_of(percent_at, false);
  const std::size_t time_at = start_of(separator_at, true);
  const std::string_view separator = text.substr(separator_at, percent_at - separator_at);
  const std::string_view after = text.substr(point + 3);
  if (time_at == separator_at || !text.substr(0, time_at).ends_with(separator) ||
      !(trimmed(after).empty() || after.starts_with(separator))) {
    return std::nullopt;
  }
  const auto percent = perf_number(text.substr(percent_at, point + 3 - percent_at), text[point]);
  if (!percent) return std::nullopt;
  return PerfTail{text.substr(0, time_at - separator.size()), separator, text[point], *percent};
}

/// Whether the line is really from perf. A table that the measured program prints may end the same
/// way, but lacks the features checked here.
bool is_perf_tail(const PerfTail& tail) {
  if (tail.head.find(tail.separator) == tail.head.rfind(tail.separator)) return false;
  const auto has_unit = [&](const char* unit) {
    return contains(tail.head, fmt::format("{0}{1}{0}", tail.separator, unit));
  };
  return tail.percent == 100 || tail.head.starts_with("<not ") ||
         std::ranges::any_of(std::array{"", "msec", "ns", "Joules", "MiB"}, has_unit);
}

std::optional<PerfTail> find_perf_tail(std::string_view text) {
  for (const char point : {'.', ','}) {
    for (std::size_t at = text.find(point); at != text.npos; at = text.find(point, at + 1)) {
      const std::optional<PerfTail> tail = tail_around(text, at);
      if (tail && is_perf_tail(*tail)) return tail;
    }
  }
  return std::nullopt;
}

std::string_view take_perf_field(std::string_view& text, std::string_view separator) {
  const std::size_t from = text.starts_with("<not ") ? text.find('>') : 0;
  const std::string_view field = text.substr(0, text.find(separator, from));
  text.remove_prefix(std::min(field.size() + separator.size(), text.size()));
  return field;
}

std::string find_perf_defect(const PerfLine& line, const PerfTail& tail) {
  if (tail.point == '.' && tail.separator == ".") {
    return "decimal points cannot be told from the separator; run perf with -x ';'";
  }
  if (tail.point == ',' && tail.separator == ",") {
    return "decimal commas cannot be told from the separator; run perf with -x ';' or LC_ALL=C";
  }
  if (is_perf_absence(line.unit) || perf_number(line.unit, '.') || perf_number(line.unit, ',') ||
      (line.value && line.unit.find_first_of(kDigits) != line.unit.npos)) {
    return std::string(kSplitCounts);
  }
  if (!line.value && !is_perf_absence(line.count)) {
    return fmt::format("\"{}\" is not a count; perf stat -o FILE keeps other output apart",
                       excerpt(line.count));
  }
  if (line.event.empty()) return "the event has no name";
  return line.percent_counted > 100 ? "an event cannot be counted for over 100% of the time" : "";
}

}  // namespace

bool is_perf_absence(std::string_view field) {
  return field == "<not supported>" || field == "<not counted>";
}

std::optional<PerfLine> parse_perf_line(std::string_view text) {
  if (text.size() > kLongestPerfLine) return std::nullopt;
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  const std::optional<PerfTail> tail = find_perf_tail(text);
  if (!tail) return std::nullopt;
  PerfLine line{.separator = tail->separator, .percent_counted = tail->percent};
  line.event = tail->head;
  line.count = take_perf_field(line.event, line.separator);
  line.value = perf_number(line.count, tail->point);
  line.unit = take_perf_field(line.event, line.separator);
  if (line.event.ends_with('%')) {
    line.is_mean = true;
    line.event = line.event.substr(0, line.event.rfind(line.separator, line.event.size() - 2));
  }
  line.defect = find_perf_defect(line, *tail);
  return line;
}

bool starts_like_perf(std::string_view text, std::string_view separator) {
  const std::string_view value = take_perf_field(text, separator);
  if (is_perf_absence(value)) return true;
  if (!perf_number(value, '.') && !perf_number(value, ',')) return false;
  const std::string_view unit = take_perf_field(text, separator);
  return unit == "msec" || unit == "ns" ||
         (unit.empty() && !text.empty() && is_lower(static_cast<char>(text.front() | 0x20)));
}

PerfEvent split_scope(std::string_view event) {
  // Modifiers are written `cycles:u`, `cpu/cycles/u` or `cpu/cycles:u/`.
  const std::string_view closing = event.ends_with('/') ? "/" : "";
  const std::string_view inner = event.substr(0, event.size() - closing.size());
  const std::size_t mark = inner.find_last_of(closing.empty() ? ":/" : ":");
  std::string modifiers(inner.substr(mark + 1));
  const bool user = contains(modifiers, "u");
  const bool kernel = contains(modifiers, "k");
  if (mark == inner.npos || !(user || kernel) ||
      modifiers.find_first_not_of("ukhpPGHISDWebR") != modifiers.npos) {
    return {std::string(event)};
  }
  std::erase_if(modifiers, [](char c) { return c == 'u' || c == 'k' || c == 'h'; });
  const bool keeps_mark = inner[mark] == '/' || !modifiers.empty();
  return {fmt::format("{}{}{}", inner.substr(0, mark + (keeps_mark ? 1 : 0)), modifiers, closing),
          user == kernel ? v1::ALL
          : user         ? v1::USER
                         : v1::KERNEL};
}

}  // namespace counters::exchange
