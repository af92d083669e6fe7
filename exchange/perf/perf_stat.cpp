#include <cmath>
#include <map>
#include <set>

#include "exchange/importing/lines.hpp"
#include "exchange/perf/perf_line.hpp"
#include "exchange/perf/perf_stat.hpp"
#include "proto/runs.hpp"

namespace counters::exchange {
namespace {

constexpr std::string_view kPerfHeader = "# started on ";

/// What has to be known of the whole file before its first line is judged.
struct PerfSurvey {
  std::string_view separator;  ///< The separator of the first valid line.
  std::map<std::string, std::set<v1::Scope>> scopes;
};

PerfSurvey survey_perf(std::string_view text) {
  PerfSurvey survey;
  std::optional<Malformed> first_defect;
  Lines lines(text);
  while (const std::optional<Line> line = lines.next()) {
    const auto parsed = line->text.starts_with('#') ? std::nullopt : parse_perf_line(line->text);
    if (!parsed) continue;
    if (!parsed->defect.empty()) {
      if (!first_defect) first_defect = Malformed(line->number, "{}", parsed->defect);
      continue;
    }
    if (survey.separator.empty()) survey.separator = parsed->separator;
    const PerfEvent event = split_scope(parsed->event);
    survey.scopes[event.name].insert(event.scope);
    if (survey.scopes.size() > kMostMetrics) {
      throw Malformed(line->number, "the file is past the limit of {} events", kMostMetrics);
    }
  }
  if (survey.separator.empty() && first_defect) throw Malformed(*first_defect);
  return survey;
}

analysis::Figure perf_figure(const PerfLine& line, const PerfSurvey& survey) {
  const PerfEvent event = split_scope(line.event);
  const bool is_wall_time = event.name == "duration_time";
  std::string_view name = event.name;
  if (survey.scopes.at(event.name).size() > 1) name = line.event;
  if (is_wall_time) name = kWallTime;
  // Older versions of perf give the clocks in milliseconds without saying so.
  const bool is_clock = event.name == "task-clock" || event.name == "cpu-clock";
  const bool is_msec = line.unit == "msec" || (is_clock && contains(line.count, "."));
  const double value = line.value.value_or(NAN);
  analysis::Figure figure = is_msec ? imported_figure(name, "ns", std::round(value * 1e6))
                                    : imported_figure(name, is_clock ? "ns" : line.unit, value);
  figure.scope = is_wall_time ? v1::ALL : event.scope;
  if (!line.value) {
    figure.reason = fmt::format("perf reported {}", line.count);
    return figure;
  }
  if (line.percent_counted < 100) {
    figure.note = fmt::format("{} from {}% of the time", kScaledNote, line.percent_counted);
  }
  if (line.is_mean) {
    figure.note += figure.note.empty() ? "" : "; ";
    figure.note += "each sample is the mean of perf stat -r";
  }
  return figure;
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

std::optional<v1::Run> read_perf_stat(std::string_view text, ValueBudget& budget) {
  const PerfSurvey survey = survey_perf(text);
  if (survey.separator.empty()) return std::nullopt;
  ImportedRun run("perf-stat", budget);
  ImportedCase& counted = run.add_case("perf-stat", "perf-stat", 0);
  std::vector<analysis::Figure> figures;
  std::set<std::string_view> events;
  std::size_t last_line = 0;
  const auto end_sample = [&] {
    if (!figures.empty()) counted.add_sample(1, figures, last_line);
    figures.clear();
    events.clear();
  };
  bool has_headers = false;
  Lines lines(text);
  while (const std::optional<Line> line = lines.next()) {
    if (line->text.starts_with(kPerfHeader)) {
      end_sample();
      if (!has_headers) run.set_date(std::string(trimmed(line->text.substr(kPerfHeader.size()))));
      has_headers = true;
    } else if (const std::optional<PerfLine> count = read_count(*line, survey.separator)) {
      // Without headers, a repeated event is taken to start the next sample. Only headers can tell
      // that from an event that was requested twice.
      if ((!has_headers && events.contains(count->event)) || figures.size() > kMostMetrics) {
        end_sample();
      }
      events.insert(count->event);
      figures.push_back(perf_figure(*count, survey));
      last_line = line->number;
    }
  }
  end_sample();
  counted.dismiss_times(0, "perf gave a duration_time of 0, which no program takes");
  return run.finish();
}

}  // namespace counters::exchange
