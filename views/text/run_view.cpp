#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <sstream>

#include "base/quantities.hpp"
#include "base/text.hpp"
#include "proto/runs.hpp"
#include "views/document/numbers.hpp"
#include "views/text/run_parts.hpp"
#include "views/text/views.hpp"

namespace counters::views {
namespace {

void add_nodes(const v1::Run& run, Document& document) {
  std::map<std::string, std::vector<std::string>> by_model;
  for (const v1::Host& host : run.hosts())
    by_model[host.has_cpu_model() ? host.cpu_model() : host.architecture()].push_back(host.name());
  for (const auto& [model, names] : by_model)
    document.emplace_back(
        fmt::format("On {}: {}", shortened(fmt::to_string(fmt::join(names, ", ")), 200), model));
}

void add_header(const v1::Run& run, Document& document) {
  document.emplace_back(
      fmt::format("Run {}, {}, {}{}", short_id(run.id()), v1::State_Name(run.state()),
                  local_time(run.submitted()),
                  (run.label().empty() ? "" : ", label " + run.label()) +
                      (run.has_revision() ? ", commit " + commit_text(run.revision()) : "")));
  if (run.spec().has_imported()) {
    document.emplace_back(summarize_run(run).workload() +
                          (run.host().has_cpu_model() ? ", on " + run.host().cpu_model() : ""));
    return;
  }
  if (!run.has_host() || run.cases().empty()) return;
  if (run.hosts_size() > 1) return add_nodes(run, document);
  // Show the case with the most CPUs: in a suite, some benchmarks may have had several cores and
  // others only one.
  const v1::Case& widest = *std::ranges::max_element(run.cases(), {}, &v1::Case::cpus_size);
  const auto& cpus = widest.cpus();
  const bool varies = std::ranges::any_of(run.cases(), [&](const v1::Case& each) {
    return !each.cpus().empty() && each.cpus_size() < cpus.size();
  });
  document.emplace_back(fmt::format(
      "{}{}{} core{} (CPU {}) of {}{}{}", widest.has_host() ? "On " + widest.host() + ": " : "",
      varies ? "1 or " : "", cpus.size(), cpus.size() == 1 ? "" : "s",
      format_cpu_list({cpus.begin(), cpus.end()}),
      run.host().has_cpu_model() ? run.host().cpu_model() : run.host().architecture(),
      run.host().virtual_machine() ? ", virtual" : "", lacks_pmu(run) ? ", no PMU" : ""));
}

void add_harness_line(const v1::Run& run, Document& document) {
  const auto first = std::ranges::find_if(run.cases(), &v1::Case::has_harness);
  if (first == run.cases().end()) return;
  document.emplace_back(
      first->harness() == v1::PRINTED_RESULTS
          ? "The figures are those that the command prints; --harness none times the process."
          : "The figures are the harness's own, per iteration; --harness none times the process.");
}

std::string next_steps(const v1::Run& run) {
  std::vector<const char*> steps;
  const v1::Verdict verdict = run.comparison().verdict();
  if (run.spec().has_command() && (verdict == v1::WORSE || verdict == v1::BETTER)) {
    steps.push_back("counterctl explain finds the functions");
  }
  const auto& metrics = run.cases(0).metrics();
  const auto instructions = metrics.find(kInstructions);
  if (instructions != metrics.end() && !has_harness(run) && !instructions->second.has_median() &&
      !instructions->second.has_tool() && !run.spec().simulate() && !run.spec().no_simulate()) {
    steps.push_back("--simulate counts instructions");
  }
  steps.push_back("--verbose shows more");
  return fmt::format("Next: {}.", fmt::join(steps, "; "));
}

Grid case_columns() {
  Grid grid{{{"run"}, {"label"}, {"case"}, {"key"}, {"phase"}, {"metric"}, {"unit"}}};
  for (const char* heading : {"median", "low", "high", "samples", "cores"}) {
    grid.columns.push_back({heading, Column::kRight});
  }
  for (const char* heading :
       {"source", "scope", "reason", "submitted", "commit", "dirty", "host"}) {
    grid.columns.push_back({heading});
  }
  grid.columns.push_back({"mean", Column::kRight});
  return grid;
}

void add_case_records(const v1::Run& run, Grid& grid) {
  const std::string submitted = google::protobuf::util::TimeUtil::ToString(run.submitted());
  for (const v1::Case& each : run.cases()) {
    const v1::Revision& revision = each.has_revision() ? each.revision() : run.revision();
    const auto add = [&](const char* phase, const std::string& name, const v1::Metric& metric) {
      grid.rows.push_back({run.id(),
                           run.label(),
                           each.name(),
                           each.key(),
                           phase,
                           name,
                           metric.unit(),
                           number_field(metric.has_median(), metric.median()),
                           number_field(metric.has_low(), metric.low()),
                           number_field(metric.has_high(), metric.high()),
                           std::to_string(metric.samples()),
                           number_field(!each.cpus().empty(), each.cpus_size()),
                           v1::Source_Name(metric.source()),
                           metric.has_scope() ? v1::Scope_Name(metric.scope()) : "",
                           metric.reason(),
                           submitted,
                           revision.commit(),
                           dirty_field(revision),
                           host_of(run, each).name(),
                           number_field(metric.has_mean(), metric.mean())});
    };
    for (const auto& [phase, metrics] :
         {std::pair{"call", &each.metrics()}, std::pair{"setup", &each.setup()}}) {
      for (const std::string& name : each.metric_order()) {
        if (metrics->contains(name)) add(phase, name, metrics->at(name));
      }
    }
    for (const v1::Interval& interval : each.intervals()) {
      const std::string phase = fmt::format("until {:.3f} s", interval.end_ns() / 1e9);
      for (const std::string& name : each.metric_order()) {
        if (!interval.counts().contains(name)) continue;
        v1::Metric count = metric_of(each, name);
        count.set_median(interval.counts().at(name));
        count.clear_mean();
        add(phase.c_str(), name, count);
      }
    }
    if (!each.has_failure()) continue;
    v1::Metric missing;
    missing.set_source(v1::UNAVAILABLE);
    missing.set_reason(each.failure());
    add("call", "", missing);
  }
}

}  // namespace

std::string number_field(bool is_present, double value) {
  return is_present ? fmt::format("{}", value) : "";
}

std::string commit_text(const v1::Revision& revision) {
  const std::string& commit = revision.commit();
  const bool is_hash = commit.find_first_not_of("0123456789abcdef") == std::string::npos;
  return (is_hash ? commit.substr(0, 10) : shortened(commit, 20)) + (revision.dirty() ? "+" : "");
}

std::string dirty_field(const v1::Revision& revision) {
  if (!revision.has_dirty()) return "";
  return revision.dirty() ? "yes" : "no";
}

std::string describe_samples(Cases cases) {
  std::vector<std::uint32_t> kept;
  int set_aside = 0;
  for (const v1::Case* each : cases) {
    const auto aside = std::ranges::count(each->samples(), true, &v1::Sample::has_set_aside);
    int packed = 0;
    for (const auto& [name, metric] : each->metrics())
      packed = std::max(packed, metric.values_size());
    kept.push_back(static_cast<std::uint32_t>(
        std::max<std::ptrdiff_t>({each->samples_size() - aside, packed, 1})));
    set_aside += static_cast<int>(aside);
  }
  const auto [fewest, most] = std::ranges::minmax(kept);
  const std::string count =
      fewest == most ? fmt::format("{}", most) : fmt::format("{}-{}", fewest, most);
  return (most == 1 ? "one sample" : fmt::format("median of {} samples ± 95% interval", count)) +
         (set_aside > 0 ? fmt::format(" ({} set aside)", set_aside) : "");
}

Document describe(const v1::Run& run, Detail detail) {
  Document document;
  add_header(run, document);
  add_harness_line(run, document);
  std::vector<const v1::Case*> measured;
  for (const v1::Case& each : run.cases()) {
    if (!each.metrics().empty()) measured.push_back(&each);
  }
  if (measured.empty()) document.emplace_back("No figures for " + summarize_run(run).workload());
  MetricCells cells(run, detail == Detail::kBrief && !run.spec().has_imported());
  if (compares_benchmarks(run)) {
    add_benchmark_tables(run.comparison(), cells, document);
    if (!run.comparison().builds().empty()) add_build_ranking(run, cells, document);
  } else if (!run.comparison().builds().empty() && !measured.empty()) {
    add_build_tables(run, cells, document);
  } else if (run.has_comparison()) {
    add_comparison(run, cells, document);
  } else if (run.spec().has_command() && !has_harness(run)) {
    add_command_tables(measured, cells, document);
  } else if (run.spec().has_observed() && !measured.empty()) {
    document.insert(document.end(), {"", summarize_run(run).workload()});
    add_observed_table(*measured.front(), cells, document);
  } else if (run.spec().has_sum()) {
    add_sum_tables(run, measured, cells, document);
  } else {
    add_case_table(measured, cells, document);
    for (const v1::Case& each : run.cases()) {
      if (each.has_failure())
        document.emplace_back(each.name() + " has no figures: " + each.failure());
    }
  }
  cells.add_notes(document);
  if (cells.is_brief() && !measured.empty() && executes_commands(run.spec())) {
    document.emplace_back(next_steps(run));
  }
  return document;
}

Document describe_troubles(const v1::Run& run) {
  Document document;
  for (const v1::Warning& warning : run.warnings())
    document.emplace_back("Warning: " + warning.message());
  std::istringstream lines(run.has_error() ? "Error: " + run.error().message() : "");
  for (std::string line; std::getline(lines, line);) document.emplace_back(line);
  return document;
}

Grid records(const v1::Run& run) {
  if (!run.comparison().builds().empty() && !has_harness(run)) return build_records(run);
  if (run.has_comparison() || run.spec().command().has_compare()) return comparison_records(run);
  Grid grid = case_columns();
  add_case_records(run, grid);
  return grid;
}

Grid records(const v1::RunSet& set) {
  Grid grid = case_columns();
  for (const v1::Run& run : set.runs()) add_case_records(run, grid);
  return grid;
}

}  // namespace counters::views
