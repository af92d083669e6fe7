#include <filesystem>
#include <fstream>

#include "base/failure.hpp"
#include "client/commands/commands.hpp"
#include "client/commands/report_parts.hpp"
#include "client/connection/link.hpp"
#include "client/options/option_values.hpp"
#include "client/output/output.hpp"
#include "proto/runs.hpp"
#include "views/html/report.hpp"

namespace counters::client {
namespace {

constexpr char kDefaultPage[] = "counters-report.html";

struct ReportRequest {
  DiffRequest diff;
  HistoryQuery history;
  std::string output;
};

struct Page {
  std::string html;
  int status = 0;
};

void refuse_to_replace_another_file() {
  std::ifstream file(kDefaultPage);
  std::string start(400, '\0');
  file.read(start.data(), std::ssize(start));
  if (!file.is_open() ||
      start.find(R"(name="generator" content="counterctl")") != std::string::npos)
    return;
  throw Failure(Failure::kInvalid, "{} exists and is not a report; name a file with --output",
                kDefaultPage);
}

/// Runs can be drawn on one page only if this string is the same for all of them.
std::string kind_of(const v1::Run& run) {
  v1::SumSpec sum = run.spec().sum();
  sum.clear_sizes();
  sum.clear_variants();
  return fmt::format("{} {} {}", run.host().cpu_model(), run.spec().imported().tool(),
                     sum.SerializeAsString());
}

template <typename List>
void add_missing(const List& more, List& list) {
  for (auto each : more) {
    if (std::find(list.begin(), list.end(), each) == list.end()) list.Add(std::move(each));
  }
}

/// Merges the cases of several runs, such as the runs of one label, into one run for one page. The
/// heading comes from the newest run.
v1::Run joined(v1::RunSet set) {
  v1::Run& newest = *set.mutable_runs()->rbegin();
  if (set.runs_size() == 1) return std::move(newest);
  // Copy the newest run without its cases. They are nearly all of a run's size, so they are moved
  // and never copied.
  google::protobuf::RepeatedPtrField<v1::Case> cases;
  cases.Swap(newest.mutable_cases());
  v1::Run whole = newest;
  cases.Swap(newest.mutable_cases());
  whole.clear_comparison();
  whole.clear_warnings();
  for (v1::Run& run : *set.mutable_runs()) {
    if (run.cases().empty()) continue;
    if (kind_of(run) != kind_of(whole)) {
      throw Failure(Failure::kInvalid,
                    "these are {} runs of different CPUs or kinds; name one by its id",
                    set.runs_size());
    }
    for (v1::Case& each : *run.mutable_cases()) *whole.add_cases() = std::move(each);
    whole.mutable_warnings()->MergeFrom(run.warnings());
    if (!whole.spec().has_sum()) continue;
    add_missing(run.spec().sum().sizes(), *whole.mutable_spec()->mutable_sum()->mutable_sizes());
    add_missing(run.spec().sum().variants(),
                *whole.mutable_spec()->mutable_sum()->mutable_variants());
  }
  if (executes_commands(whole.spec()))
    whole.mutable_spec()->mutable_suite()->set_file(whole.label());
  return whole;
}

Page make_page(const CLI::App& app, ReportRequest& request, Link& link) {
  const std::vector<std::string>& names = request.diff.sides.names;
  const bool is_history = app.count("--history") > 0;
  const bool is_diff = names.size() > 1 || !request.diff.sides.by.empty();
  if (is_history && !names.empty()) {
    throw Failure(Failure::kInvalid, "give either results or --history");
  }
  if (!is_history) refuse_options(app, {"--limit", "--merge-hosts"}, "results");
  if (!is_diff)
    refuse_options(app, {"--fail-above", "--threshold", "--case"}, "one result or a history");
  if (is_history) {
    const v1::CompareSpec& verdicts = request.diff.options.verdicts;
    request.history.options.metric = verdicts.metric();
    request.history.options.higher = request.diff.sides.higher;
    if (verdicts.has_margin()) request.history.options.margin = verdicts.margin();
    return {report::history_page(ask_history(request.history, link))};
  }
  if (!is_diff) {
    refuse_options(app, {"--metric", "--margin", "--higher"}, "one result");
    const std::string name = names.empty() ? "last" : names.front();
    v1::RunSet found = experiments::find_results(name, link.asker());
    experiments::refuse_mixed_configurations(name, found);
    if (experiments::keep_newest_cases(found) > 0)
      print_note("only the newest run of each benchmark is drawn");
    return {report::run_page(joined(std::move(found)))};
  }
  std::vector<analysis::Side> sides = experiments::load_sides(request.diff.sides, link.asker());
  const v1::Comparison comparison =
      analysis::diff_sides(sides, request.diff.options, experiments::stored_history(link.asker()));
  std::vector<v1::RunSet> runs(sides.size());
  std::ranges::transform(sides, runs.begin(), [](auto& side) { return std::move(side.runs); });
  return {report::diff_page(comparison, runs), exit_status(comparison)};
}

}  // namespace

Command define_report(CLI::App& app, Arguments&) {
  const auto request = std::make_shared<ReportRequest>();
  add_operands(app, "RESULT", "A FILE, a run's id or a label (default: last); several are compared",
               request->diff.sides.names);
  add_value(
      app, "--history", "CASE", "Draw this case's history instead",
      [request](const std::string& name) { request->history.request.set_name(as_text(name)); });
  add_value(app, "-o,--output", "FILE",
            "Where to write; - is standard output (default: counters-report.html)",
            [request](const std::string& path) { request->output = as_path(path); });
  add_diff_options(app, request->diff);
  add_history_options(app, request->history);
  for (const char* refused : {"--format", "--json"}) app.get_option(refused)->group("");
  return [request, &app](const Arguments& arguments, Link& link) {
    if (arguments.format != Format::kTable)
      throw Failure(Failure::kInvalid, "a report is always HTML; leave out --format and --json");
    if (request->output.empty() && arguments.task != nullptr)
      throw Failure(Failure::kInvalid, "with --on, name the report's file with -o");
    if (request->output.empty()) refuse_to_replace_another_file();
    const std::string path = request->output.empty() ? kDefaultPage : request->output;
    for (const std::string& name : request->diff.sides.names) {
      std::error_code error;
      if (!std::filesystem::equivalent(name, path, error)) continue;
      throw Failure(Failure::kInvalid, "the report would replace {}, which it is made from", name);
    }
    const Page page = make_page(app, *request, link);
    write_output(path, page.html);
    if (path != "-") print_note("wrote " + path);
    return page.status;
  };
}

}  // namespace counters::client
