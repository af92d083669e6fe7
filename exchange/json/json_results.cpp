#include "exchange/json/json_results.hpp"

#include <algorithm>
#include <map>

#include "exchange/go/go_log.hpp"
#include "exchange/go/go_runs.hpp"
#include "exchange/json/criterion_samples.hpp"
#include "exchange/json/json_document.hpp"
#include "exchange/json/json_formats.hpp"
#include "exchange/json/readers.hpp"

namespace counters::exchange {
namespace {

/// Whether `text` starts like a JSON object or a list of objects. `[INFO]` and the like start a log
/// line instead.
bool starts_json(std::string_view text) {
  if (text.starts_with('[')) {
    const std::size_t next = text.find_first_not_of(kBlanks, 1);
    return next != text.npos && text[next] == '{';
  }
  return text.starts_with('{');
}

class DocumentReader {
 public:
  DocumentReader(ValueBudget& budget, const RunSink& sink) : budget_(&budget), sink_(&sink) {}

  void read(const JsonValue& document) {
    if (!document.is_list()) return read_object(document);
    const JsonFormat format = format_of_list(document);
    if (format == JsonFormat::kJmh) return add(read_jmh(document, *budget_));
    if (format == JsonFormat::kActionEntries) {
      return doubting_errors([&] { read_action_entries(document, pooled(kBenchmarkAction)); });
    }
    for (JsonElements list(document); const JsonValue* each = list.next();) read_object(*each);
  }

  void doubt(const Malformed& why) {
    if (!doubt_) doubt_ = why;
  }

  std::optional<Malformed> finish() {
    for (const auto& [package, text] : unended_) {
      if (!text.empty()) go_.read({text, last_event_, false});
    }
    GoLog log = go_.finish();
    log.date = go_date_;
    read_go(log, *budget_, *sink_);
    for (auto& [tool, run] : pooled_) add(run.finish());
    return doubt_;
  }

 private:
  void read_object(const JsonValue& value) {
    if (!value.is_object()) return;
    const JsonObject document(value);
    switch (format_of_object(document)) {
      case JsonFormat::kOwnExport:
        return read_export(document, *sink_);
      case JsonFormat::kOwnRun:
        return (*sink_)(read_own_run(value));
      case JsonFormat::kOwnComparison:
        return lacks_samples("a comparison", value.line);
      case JsonFormat::kOwnRunList:
        return lacks_samples("a list of runs", value.line);
      case JsonFormat::kGoEvent:
        return read_go_event(document);
      case JsonFormat::kGoogleBenchmark:
        return add(read_google_benchmark(document, *budget_));
      case JsonFormat::kHyperfine:
        return add(read_hyperfine(document, *budget_));
      case JsonFormat::kPytestBenchmark:
        return add(read_pytest_benchmark(document, *budget_));
      case JsonFormat::kCriterionMessage:
        return read_criterion_message(document, pooled(kCriterion));
      case JsonFormat::kBencherMetrics:
        return doubting_errors([&] { read_bencher(document, pooled(kBencher)); });
      default:
        if (!has_result_fields(value.json)) return;
        throw Doubt(value.line, "these results are not where their tool writes them");
    }
  }

  /// For the formats that are so plain that other JSON may start the same way by chance.
  static void doubting_errors(const std::function<void()>& read) {
    try {
      read();
    } catch (const Malformed& error) {
      throw Doubt(error);
    }
  }

  PooledRun& pooled(const std::string& tool) {
    return pooled_.try_emplace(tool, tool, *budget_).first->second;
  }

  void add(v1::Run run) {
    if (run.cases_size() > 0) (*sink_)(std::move(run));
  }

  /// `go test -json` wraps the usual output, not always a whole line at a time.
  void read_go_event(const JsonObject& event) {
    if (go_date_.empty()) go_date_ = event.text_of("Time");
    last_event_ = event.line();
    std::string& unended = unended_[event.text_of("Package")];
    const std::string output = event.text_of("Output");
    unended += output;
    if (!contains(output, "\n")) return;
    const std::size_t ended = unended.rfind('\n') + 1;
    Lines lines(std::string_view(unended).substr(0, ended));
    while (const std::optional<Line> line = lines.next()) go_.read({line->text, event.line()});
    unended.erase(0, ended);
  }

  void lacks_samples(std::string_view what, std::size_t line) {
    doubt({line, "{} has no samples; counterctl export RUN writes them", what});
  }

  ValueBudget* budget_;
  const RunSink* sink_;
  std::optional<Malformed> doubt_;
  std::map<std::string, PooledRun> pooled_;  ///< By tool.
  GoLogReader go_;
  std::string go_date_;
  std::map<std::string, std::string> unended_;  ///< By package.
  std::size_t last_event_ = 0;
};

}  // namespace

std::optional<Malformed> read_json_results(std::string_view text, ValueBudget& budget,
                                           const RunSink& sink) {
  DocumentReader reader(budget, sink);
  std::size_t line = 1;
  const auto skip = [&](std::size_t length) {
    length = std::min(length, text.size());
    line += std::ranges::count(text.substr(0, length), '\n');
    text.remove_prefix(length);
  };
  for (skip(text.find_first_not_of(kBlanks)); !text.empty();
       skip(text.find_first_not_of(kBlanks))) {
    if (!starts_json(text)) {
      skip(Lines(text).next()->text.size());
      continue;
    }
    const JsonDocument document = scan_json(text, line);
    const JsonValue whole{"the document", document.text, line};
    if (document.defect) {
      if (has_result_fields(document.text)) throw Malformed(*document.defect);
      // Braces without a field's name in them are just somebody's text.
      if (contains(document.text, "\":")) reader.doubt(*document.defect);
    } else {
      reader.read(whole);
    }
    skip(document.length);
  }
  return reader.finish();
}

}  // namespace counters::exchange
