#include "exchange/perf/perf_run.hpp"

#include <cmath>
#include <map>
#include <set>

#include "exchange/importing/lines.hpp"
#include "exchange/importing/pooled_run.hpp"
#include "proto/runs.hpp"

namespace counters::exchange {
namespace {

constexpr char kPerfStat[] = "perf-stat";

/// What has to be known of the whole file before its first count is judged.
struct PerfSurvey {
  std::map<std::string, std::set<v1::Scope>> scopes;
  std::optional<std::string> first_command, date;
  bool has_several_commands = false;
};

PerfSurvey survey_perf(const std::function<void(const PerfVisitor&)>& scan) {
  PerfSurvey survey;
  scan({.start = [] {},
        .command =
            [&](std::string_view command) {
              if (!survey.first_command) survey.first_command = command;
              if (command != survey.first_command) survey.has_several_commands = true;
            },
        .date =
            [&](std::string_view date) {
              if (!survey.date) survey.date = date;
            },
        .count =
            [&](const PerfLine& count, std::size_t line) {
              const PerfEvent event = split_scope(count.event);
              survey.scopes[event.name].insert(event.scope);
              if (survey.scopes.size() <= kMostMetrics) return;
              throw Malformed(line, "the file is past the limit of {} events", kMostMetrics);
            }});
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

}  // namespace

bool visit_perf_heading(std::string_view line, const PerfVisitor& visitor) {
  constexpr std::string_view kHeading = "# started on ";
  if (!line.starts_with(kHeading)) return false;
  visitor.start();
  visitor.date(trimmed(line.substr(kHeading.size())));
  return true;
}

std::optional<v1::Run> make_perf_run(const std::function<void(const PerfVisitor&)>& scan,
                                     ValueBudget& budget) {
  const PerfSurvey survey = survey_perf(scan);
  if (survey.scopes.empty()) return std::nullopt;
  PooledRun run(kPerfStat, budget);
  run.run().set_date(survey.date.value_or(""));
  std::string name = kPerfStat;
  std::set<ImportedCase*> cases;
  std::vector<analysis::Figure> figures;
  std::set<std::string, std::less<>> events;
  std::size_t last_line = 0;
  bool has_starts = false;
  const auto end_sample = [&] {
    if (figures.empty()) return;
    ImportedCase& counted = run.case_for(name, name, last_line);
    counted.add_sample(1, figures, last_line);
    cases.insert(&counted);
    figures.clear();
    events.clear();
  };
  const auto start = [&] {
    end_sample();
    has_starts = true;
  };
  const auto set_command = [&](std::string_view command) {
    if (survey.has_several_commands) name = command;
  };
  const auto add_count = [&](const PerfLine& count, std::size_t line) {
    // Only the starts of outputs can tell the next sample from an event that was requested twice.
    if (events.contains(count.event) || figures.size() > kMostMetrics) end_sample();
    if (!has_starts) events.emplace(count.event);
    figures.push_back(perf_figure(count, survey));
    last_line = line;
  };
  scan({start, set_command, [](std::string_view) {}, add_count});
  end_sample();
  for (ImportedCase* each : cases) {
    each->dismiss_times(0, "perf gave a duration_time of 0, which no program takes");
  }
  return run.finish();
}

}  // namespace counters::exchange
