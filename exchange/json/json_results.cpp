#include "exchange/json/json_results.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "exchange/go/go_log.hpp"
#include "exchange/go/go_runs.hpp"
#include "exchange/json/json_document.hpp"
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

/// Whether `text` has the field names of a known format. If such text cannot be read, it is a
/// damaged document and must not be skipped.
bool has_result_fields(std::string_view text) {
  if (contains(text, "\"results\"") && contains(text, "\"command\"")) return true;
  return std::ranges::any_of(std::array{"\"counters_export\"", "\"benchmarks\"", "\"real_time\"",
                                        "\"exit_codes\"", "\"metric_order\"", "\"Action\":"},
                             [&](const char* field) { return contains(text, field); });
}

bool is_hyperfine(const JsonObject& document) {
  const JsonValue* results = document.find("results");
  return results != nullptr && results->is_list() &&
         (contains(results->json, "\"command\"") || contains(results->json, "\"times\""));
}

class DocumentReader {
 public:
  DocumentReader(ValueBudget& budget, const RunSink& sink) : budget_(&budget), sink_(&sink) {}

  void read(const JsonValue& value) {
    if (!value.is_object()) return;
    const JsonObject document(value);
    if (document.find("counters_export")) {
      read_export(document, *sink_);
    } else if (document.find("benchmarks")) {
      add(read_google_benchmark(document, *budget_));
    } else if (is_hyperfine(document)) {
      add(read_hyperfine(document, *budget_));
    } else if (document.find("Action")) {
      read_go_event(document);
    } else if (document.find("id") && (document.find("cases") || document.find("spec"))) {
      (*sink_)(read_own_run(value));
    } else {
      refuse(document, value.json);
    }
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
    return doubt_;
  }

 private:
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

  void refuse(const JsonObject& document, std::string_view json) {
    const auto lacks_samples = [&](std::string_view what) {
      doubt({document.line(), "{} has no samples; counterctl export RUN writes them", what});
    };
    if (document.find("rows") || document.find("verdict")) return lacks_samples("a comparison");
    if (document.find("runs")) return lacks_samples("a list of runs");
    if (has_result_fields(json)) {
      throw Malformed(document.line(), "these results are not where their tool writes them");
    }
  }

  ValueBudget* budget_;
  const RunSink* sink_;
  std::optional<Malformed> doubt_;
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
      reader.doubt(*document.defect);
    } else if (whole.is_list()) {
      for (JsonElements list(whole); const JsonValue* each = list.next();) reader.read(*each);
    } else {
      reader.read(whole);
    }
    skip(document.length);
  }
  return reader.finish();
}

}  // namespace counters::exchange
