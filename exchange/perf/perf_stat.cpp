#include "exchange/perf/perf_stat.hpp"

#include "exchange/importing/lines.hpp"
#include "exchange/perf/perf_run.hpp"

namespace counters::exchange {
namespace {

/// The separator of the first valid line, or "" if no line is from perf.
std::string_view find_separator(std::string_view text) {
  std::optional<Doubt> first_defect;
  for (Lines lines(text); const std::optional<Line> line = lines.next();) {
    const auto parsed = line->text.starts_with('#') ? std::nullopt : parse_perf_line(line->text);
    if (!parsed) continue;
    if (parsed->defect.empty()) return parsed->separator;
    if (!first_defect) first_defect = Doubt(line->number, "{}", parsed->defect);
  }
  if (first_defect) throw Doubt(*first_defect);
  return "";
}

/// Empty for a line that the measured program printed, or that only holds a metric derived by perf.
std::optional<PerfLine> read_count(const Line& line, std::string_view separator) {
  if (line.text.starts_with('#')) return std::nullopt;
  std::optional<PerfLine> parsed = parse_perf_line(line.text);
  if (parsed && parsed->defect.empty()) return parsed;
  if (parsed && parsed->separator == separator) throw Malformed(line.number, "{}", parsed->defect);
  const bool is_cut =
      !line.is_ended && !line.text.empty() && (is_digit(line.text[0]) || line.text[0] == '<') &&
      (contains(line.text, separator) ? separator != " " : !contains(line.text, " "));
  if (is_cut || starts_like_perf(line.text, separator)) {
    throw Malformed(line.number, "this line of perf stat is damaged or cut short: {}",
                    excerpt(line.text));
  }
  return std::nullopt;
}

}  // namespace

std::optional<v1::Run> read_perf_csv(std::string_view text, ValueBudget& budget) {
  const std::string_view separator = find_separator(text);
  if (separator.empty()) return std::nullopt;
  const auto scan = [&](const PerfVisitor& visitor) {
    for (Lines lines(text); const std::optional<Line> line = lines.next();) {
      if (visit_perf_heading(line->text, visitor)) continue;
      if (const auto count = read_count(*line, separator)) visitor.count(*count, line->number);
    }
  };
  return make_perf_run(scan, budget);
}

}  // namespace counters::exchange
