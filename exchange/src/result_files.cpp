#include "exchange/result_files.hpp"

#include <set>

#include "file_text.hpp"
#include "json_results.hpp"
#include "proto/failure.hpp"
#include "proto/foreign_runs.hpp"
#include "readers.hpp"

namespace counters::exchange {
namespace {

GoLog read_go_log(std::string_view text) {
  GoLogReader reader;
  Lines lines(text);
  while (const std::optional<Line> line = lines.next()) reader.read(*line);
  return reader.finish();
}

std::vector<v1::Run> read_any_format(std::string_view text) {
  ValueBudget budget;
  JsonResults json = read_json_results(text, budget);
  if (!json.runs.empty()) return std::move(json.runs);
  std::vector<v1::Run> runs = read_go(read_go_log(text), budget);
  if (!runs.empty()) return runs;
  if (std::optional<v1::Run> run = read_perf_stat(text, budget)) return {std::move(*run)};
  if (json.doubt) throw Malformed(*json.doubt);
  throw Malformed(0,
                  "found no benchmark; the formats that are read are Go's benchmark format, Google "
                  "Benchmark JSON, hyperfine JSON, perf stat -x and counterctl export");
}

std::vector<v1::Run> read_and_complete(const std::string& path, const std::string& shown) {
  const FileText file = read_file_text(path);
  std::vector<v1::Run> runs;
  std::set<std::string> ids;
  for (v1::Run& run : read_any_format(file.text)) {
    // Our own runs have an id, even those that were once imported.
    if (run.id().empty()) {
      identify(run);
      if (!ids.insert(run.id()).second) continue;
      run.mutable_spec()->mutable_imported()->set_file(shown);
      if (!run.has_submitted()) run.mutable_submitted()->set_seconds(file.modified);
      *run.mutable_finished() = run.submitted();
      check_foreign_run(run);
    }
    runs.push_back(std::move(run));
  }
  return runs;
}

}  // namespace

std::vector<v1::Run> read_results(const std::string& path) {
  const std::string shown = printable(path);
  try {
    return read_and_complete(path, shown);
  } catch (const Malformed& error) {
    throw Failure(v1::Error::INVALID, "{}:{} {}", shown,
                  error.line() > 0 ? fmt::format("{}:", error.line()) : "", error.what());
  } catch (const Failure& failure) {
    throw Failure(v1::Error::INVALID, "{}: {}", shown, failure.what());
  }
}

}  // namespace counters::exchange
