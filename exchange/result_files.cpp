#include "exchange/result_files.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "base/failure.hpp"
#include "exchange/catch2/catch2.hpp"
#include "exchange/go/go_runs.hpp"
#include "exchange/importing/file_text.hpp"
#include "exchange/json/json_results.hpp"
#include "exchange/json/readers.hpp"
#include "exchange/perf/perf_stat.hpp"
#include "exchange/rust/criterion.hpp"
#include "exchange/rust/libtest.hpp"
#include "proto/foreign_runs.hpp"

namespace counters::exchange {
namespace {

/// A file is meant to hold results. What a program printed may be anything.
enum class TextOrigin { kFile, kPrinted };

/// Completes another tool's run with the file's name and, if the run has no date, the file's date.
void complete_import(const std::string& shown, std::time_t modified, v1::Run& run) {
  run.mutable_spec()->mutable_imported()->set_file(shown);
  if (!run.has_submitted()) run.mutable_submitted()->set_seconds(modified);
  *run.mutable_finished() = run.submitted();
  try {
    check_foreign_run(run);
  } catch (const Failure& failure) {
    throw Malformed(0, "{}", failure.what());
  }
}

/// Whether `text` names an event. Any table of numbers may have the shape of `perf stat -x`.
bool names_perf_event(std::string_view text) {
  return std::ranges::any_of(
      std::array{"# started on ", "-clock", "duration_time", "cycles", "instructions", "faults",
                 "branch", "cache-", "context-switches"},
      [&](const char* word) { return contains(text, word); });
}

/// Whether `run` is of a format so plain that a log line or any other data may match it.
bool is_generic(const v1::Run& run) {
  const std::string& tool = run.spec().imported().tool();
  return run.spec().imported().file().empty() && (tool == kBencher || tool == kBenchmarkAction);
}

bool has_time_or_rate(const v1::Case& of) {
  return std::ranges::any_of(of.metrics(), [](const auto& metric) {
    return metric.second.unit() == "ns" || metric.second.higher_is_better();
  });
}

/// Reads the formats that give one run a file, other than `perf stat -x`. A benchmark's own results
/// take precedence over the counts of a `perf stat` around it.
std::optional<v1::Run> read_console_text(std::string_view text, ValueBudget& budget) {
  std::string plain;
  if (contains(text, "\x1b")) text = plain = without_escapes(text);
  for (const auto read :
       {read_catch2, read_libtest, read_criterion_text, read_perf_json, read_perf_text}) {
    if (std::optional<v1::Run> run = read(text, budget)) return run;
  }
  return std::nullopt;
}

/// Reads the first format that gives runs. Returns the first doubt, which matters if none does.
std::optional<Malformed> try_formats(std::string_view text, TextOrigin origin,
                                     const RunSink& sink) {
  const bool is_file = origin == TextOrigin::kFile;
  bool has_runs = false;
  std::vector<v1::Run> generic;
  const RunSink take = [&](v1::Run run) {
    if (is_generic(run)) return generic.push_back(std::move(run));
    has_runs = true;
    sink(std::move(run));
  };
  const auto take_any = [&](std::optional<v1::Run> run) {
    if (run) take(std::move(*run));
  };
  std::optional<Malformed> doubt;
  const auto attempt = [&](const auto& read) {
    try {
      if (!has_runs) read();
    } catch (const Doubt& error) {
      if (has_runs && is_file) throw;
      if (!doubt) doubt = error;
    }
  };
  ValueBudget budget(text.size());
  attempt([&] { doubt = read_json_results(text, budget, take); });
  attempt([&] { read_go_text(text, budget, take); });
  attempt([&] {
    if (is_file || names_perf_event(text)) take_any(read_perf_csv(text, budget));
  });
  attempt([&] { take_any(read_console_text(text, budget)); });
  if (has_runs) return std::nullopt;
  for (v1::Run& run : generic) {
    // A second document that is broken would be a sample that went missing unnoticed.
    if (is_file && doubt) break;
    if (is_file || std::ranges::any_of(run.cases(), has_time_or_rate)) sink(std::move(run));
  }
  return doubt;
}

/// Throws a Doubt if there is no run.
void read_any_format(const FileText& file, TextOrigin origin, const std::string& shown,
                     const RunSink& sink) {
  bool has_runs = false;
  std::set<std::string> imported_ids;
  const std::optional<Malformed> doubt = try_formats(file.text, origin, [&](v1::Run run) {
    has_runs = true;
    // Runs from our own exports need no completion: even those that were once imported already name
    // their file.
    if (run.spec().has_imported() && run.spec().imported().file().empty()) {
      if (!imported_ids.insert(run.id()).second) return;
      complete_import(shown, file.modified, run);
    }
    sink(std::move(run));
  });
  if (has_runs) return;
  if (doubt) throw Doubt(*doubt);
  throw Doubt(
      0,
      "found no benchmark: there is none, or this format is not read; the formats that are "
      "read are the text of Go, criterion, libtest and perf stat; the JSON of Google "
      "Benchmark, hyperfine, pytest-benchmark, JMH, cargo-criterion, Bencher, "
      "github-action-benchmark and counterctl export; Catch2's XML; and criterion's folder");
}

void read_folder(const std::string& path, const std::string& shown, const RunSink& sink) {
  ValueBudget budget;
  std::optional<v1::Run> run = read_criterion_folder(path, budget);
  if (!run) {
    throw Malformed(0,
                    "found no benchmark in this folder; the only folders that are read are "
                    "criterion's, such as target/criterion");
  }
  complete_import(shown, run->submitted().seconds(), *run);
  sink(std::move(*run));
}

}  // namespace

void read_results(const std::string& path, const RunSink& sink) {
  const std::string shown = printable(path);
  try {
    std::error_code error;
    if (path != "-" && std::filesystem::is_directory(path, error)) {
      return read_folder(path, shown, sink);
    }
    read_any_format(read_file_text(path), TextOrigin::kFile, shown, sink);
  } catch (const Malformed& error) {
    throw Failure(Failure::kInvalid, "{}", error.located_in(shown));
  }
}

std::vector<v1::Run> read_printed_results(std::string text, const std::string& shown) {
  remove_byte_order_mark(text);
  std::vector<v1::Run> runs;
  try {
    read_any_format({std::move(text), std::time(nullptr)}, TextOrigin::kPrinted, shown,
                    [&](v1::Run run) { runs.push_back(std::move(run)); });
  } catch (const Doubt&) {
    return {};
  } catch (const Malformed& error) {
    if (error.line() == 0) throw Failure(Failure::kInvalid, "{}: {}", shown, error.what());
    throw Failure(Failure::kInvalid, "{}, line {}: {}", shown, error.line(), error.what());
  }
  return runs;
}

}  // namespace counters::exchange
