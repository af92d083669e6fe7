// `perf stat -j` writes one object a line. Each line is parsed alone, so that the measured
// program's output between them does no harm.
#include "exchange/importing/lines.hpp"
#include "exchange/json/json_document.hpp"
#include "exchange/json/json_value.hpp"
#include "exchange/perf/perf_run.hpp"
#include "exchange/perf/perf_stat.hpp"

namespace counters::exchange {
namespace {

constexpr std::string_view kCountField = "\"counter-value\"";

void visit_json_count(const JsonObject& object, const PerfVisitor& visitor) {
  for (const char* part : {"interval", "cpu", "core", "cache", "cluster", "die", "socket", "node",
                           "thread", "cgroup"}) {
    if (object.find(part)) throw Malformed(object.line(), "{}", kSplitCounts);
  }
  const std::string count = object.at("counter-value").text();
  const std::string unit = object.text_of("unit"), event = object.at("event").text();
  PerfLine line{.unit = unit, .event = event, .is_mean = object.find("variance") != nullptr};
  if (is_perf_absence(count)) {
    line.count = count;
  } else if (line.value = to_number(count); !line.value || !is_digit(count.front())) {
    throw Malformed(object.line(), "\"{}\" is not a count", excerpt(count));
  }
  if (event.empty()) throw Malformed(object.line(), "the event has no name");
  if (const JsonValue* share = object.find("pcnt-running")) line.percent_counted = share->amount();
  visitor.count(line, object.line());
}

void scan_perf_json(std::string_view text, const PerfVisitor& visitor) {
  for (Lines lines(text); const std::optional<Line> line = lines.next();) {
    if (visit_perf_heading(line->text, visitor)) continue;
    const std::size_t field = line->text.find(kCountField);
    const std::size_t start = field == text.npos ? field : line->text.rfind('{', field);
    if (start == text.npos) continue;
    const JsonDocument document = scan_json(line->text.substr(start), line->number);
    if (document.defect) {
      throw Malformed(line->number, "{}; if perf wrote decimal commas, run it with LC_ALL=C",
                      document.defect->what());
    }
    visit_json_count(JsonObject({"the line", document.text, line->number}), visitor);
  }
}

}  // namespace

std::optional<v1::Run> read_perf_json(std::string_view text, ValueBudget& budget) {
  if (!contains(text, kCountField) || !contains(text, "\"event-runtime\"")) return std::nullopt;
  return make_perf_run([&](const PerfVisitor& visitor) { scan_perf_json(text, visitor); }, budget);
}

}  // namespace counters::exchange
