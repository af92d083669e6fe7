#include "exchange/result_files.hpp"

#include <set>

#include "base/failure.hpp"
#include "exchange/go/go_runs.hpp"
#include "exchange/importing/file_text.hpp"
#include "exchange/json/json_results.hpp"
#include "exchange/perf/perf_stat.hpp"
#include "proto/foreign_runs.hpp"

namespace counters::exchange {
namespace {

/// The text is in no format that is read, as opposed to being a damaged file of one.
struct NoResults : Malformed {
  using Malformed::Malformed;
};

GoLog read_go_log(std::string_view text) {
  GoLogReader reader;
  Lines lines(text);
  while (const std::optional<Line> line = lines.next()) reader.read(*line);
  return reader.finish();
}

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

void read_any_format(const FileText& file, const std::string& shown, const RunSink& sink) {
  bool has_runs = false;
  std::set<std::string> imported_ids;
  const RunSink take = [&](v1::Run run) {
    has_runs = true;
    // Runs from our own exports need no completion: even those that were once imported already name
    // their file.
    if (run.spec().has_imported() && run.spec().imported().file().empty()) {
      if (!imported_ids.insert(run.id()).second) return;
      complete_import(shown, file.modified, run);
    }
    sink(std::move(run));
  };
  ValueBudget budget(file.text.size());
  const std::optional<Malformed> doubt = read_json_results(file.text, budget, take);
  if (!has_runs) read_go(read_go_log(file.text), budget, take);
  if (has_runs) return;
  if (std::optional<v1::Run> run = read_perf_stat(file.text, budget)) return take(std::move(*run));
  if (doubt) throw Malformed(*doubt);
  throw NoResults(0,
                  "found no benchmark; the formats that are read are Go's benchmark format, Google "
                  "Benchmark JSON, hyperfine JSON, perf stat -x and counterctl export");
}

}  // namespace

void read_results(const std::string& path, const RunSink& sink) {
  const std::string shown = printable(path);
  try {
    read_any_format(read_file_text(path), shown, sink);
  } catch (const Malformed& error) {
    throw Failure(Failure::kInvalid, "{}:{} {}", shown,
                  error.line() > 0 ? fmt::format("{}:", error.line()) : "", error.what());
  }
}

std::vector<v1::Run> read_printed_results(std::string text, const std::string& shown) {
  std::vector<v1::Run> runs;
  try {
    read_any_format({std::move(text), std::time(nullptr)}, shown,
                    [&](v1::Run run) { runs.push_back(std::move(run)); });
  } catch (const NoResults&) {
    return {};
  } catch (const Malformed& error) {
    throw Failure(Failure::kInvalid, "{}, line {}: {}", shown, error.line(), error.what());
  }
  return runs;
}

}  // namespace counters::exchange
