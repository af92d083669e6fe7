#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "exchange/importing/file_text.hpp"
#include "exchange/json/criterion_samples.hpp"
#include "exchange/json/json_document.hpp"
#include "exchange/rust/criterion.hpp"

namespace counters::exchange {
namespace {

namespace fs = std::filesystem;

/// A benchmark's folder is GROUP/FUNCTION/VALUE, or fewer of these.
constexpr int kDeepestBenchmark = 3;
constexpr char kDescriptionFile[] = "benchmark.json";

struct Baseline {
  fs::path folder;
  int depth = 0;  ///< Of the benchmark's folder, below the one that is searched.
};

bool is_baseline(const fs::path& folder) {
  std::error_code error;
  return fs::is_regular_file(folder / kDescriptionFile, error);
}

void find_baselines(const fs::path& folder, int depth, std::vector<Baseline>& found) {
  if (is_baseline(folder / "new")) found.push_back({folder / "new", depth});
  if (depth == kDeepestBenchmark) return;
  std::error_code error;
  for (fs::directory_iterator each(folder, error), end; each != end; each.increment(error)) {
    if (!each->is_symlink(error) && each->is_directory(error)) {
      find_baselines(each->path(), depth + 1, found);
    }
  }
}

/// Calls `read` with the object in the file and the file's time. Errors name the file, from `root`.
void read_object_file(const fs::path& path, const fs::path& root, const auto& read) {
  try {
    const FileText file = read_file_text(path);
    const std::string_view text = trimmed(file.text);
    if (!text.starts_with('{')) throw Malformed(1, "expected a JSON object");
    const JsonDocument document = scan_json(text, 1);
    if (document.defect) throw Malformed(*document.defect);
    read(JsonObject({"the document", document.text, 1}), file.modified);
  } catch (const Malformed& error) {
    throw Malformed(0, "{}", error.located_in(printable(path.lexically_relative(root).string())));
  }
}

/// criterion writes `{"Bytes": 8}`, or for two kinds of work an object within that object.
std::vector<CriterionSamples::Work> work_in(const JsonValue& throughput) {
  static const std::map<std::string, std::string> kUnits = {
      {"Bytes", "bytes"}, {"BytesDecimal", "bytes"}, {"Elements", "elements"}, {"Bits", "bits"}};
  std::vector<CriterionSamples::Work> work;
  const JsonObject kinds(throughput);
  for (const JsonValue& kind : kinds.fields()) {
    if (kind.is_object()) return work_in(kind);
    const auto unit = kUnits.find(kind.name);
    work.push_back({kind.amount(), unit != kUnits.end() ? unit->second : kind.name});
  }
  return work;
}

std::optional<v1::Run> read_baselines(const fs::path& searched, const fs::path& root,
                                      ValueBudget& budget) {
  std::vector<Baseline> baselines;
  if (is_baseline(searched)) {
    baselines.push_back({searched});
  } else {
    find_baselines(searched, 0, baselines);
  }
  std::ranges::sort(baselines, {}, &Baseline::folder);
  ImportedRun run(kCriterion, budget);
  std::optional<std::time_t> newest;
  for (const Baseline& baseline : baselines) {
    std::optional<std::string> id;
    CriterionSamples samples;
    read_object_file(baseline.folder / kDescriptionFile, root, [&](const JsonObject& about, auto) {
      // From a folder above criterion's own, the search would reach only some of the benchmarks.
      if (std::ranges::count(about.at("directory_name").text(), '/') + 1 < baseline.depth) return;
      id = about.at("full_id").text();
      if (const JsonValue* work = about.find("throughput")) samples.work = work_in(*work);
    });
    if (!id) continue;
    read_object_file(baseline.folder / "sample.json", root, [&](const JsonObject& file, auto time) {
      samples.iterations = file.at("iters");
      samples.totals = file.at("times");
      add_criterion_samples(samples, run.add_case(*id, *id, 0));
      newest = std::max(newest.value_or(time), time);
    });
  }
  if (!newest) return std::nullopt;
  v1::Run finished = run.finish();
  finished.mutable_submitted()->set_seconds(*newest);
  return finished;
}

}  // namespace

std::optional<v1::Run> read_criterion_folder(const fs::path& folder, ValueBudget& budget) {
  // criterion's own folder may hold a group that is called criterion, so that is tried second.
  std::optional<v1::Run> run = read_baselines(folder, folder, budget);
  if (!run) run = read_baselines(folder / kCriterion, folder, budget);
  return run;
}

}  // namespace counters::exchange
