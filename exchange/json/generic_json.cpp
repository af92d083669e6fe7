// The formats that Bencher and github-action-benchmark define for any benchmark to write.
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>

#include "exchange/importing/lines.hpp"
#include "exchange/importing/units.hpp"
#include "exchange/json/readers.hpp"

namespace counters::exchange {
namespace {

/// Bencher gives the units of its own measures, and leaves those of others to each project.
analysis::Figure bencher_figure(const std::string& measure, const JsonValue& value) {
  const std::string slug = boost::to_lower_copy(measure, std::locale::classic());
  if (slug == "latency") return figure_by_unit(value.amount(), "ns");
  if (slug == "throughput") return figure_by_unit(value.amount(), kOperationRate);
  if (slug == "build-time") return imported_figure(slug, "ns", value.amount(1e9));
  if (slug == "file-size") return imported_figure(slug, "bytes", value.amount());
  if (measure.empty()) throw Malformed(value.line, "a measure has no name");
  return imported_figure(measure, "", value.number());
}

}  // namespace

void read_bencher(const JsonObject& document, PooledRun& run) {
  UniqueNames names;
  for (const JsonValue& benchmark : document.fields()) {
    std::vector<analysis::Figure> figures;
    const JsonObject measures(benchmark);
    for (const JsonValue& measure : measures.fields()) {
      figures.push_back(bencher_figure(measure.name, JsonObject(measure).at("value")));
    }
    const std::string name = names.claim(benchmark.name);
    ImportedCase& named = run.case_for(name, name, benchmark.line);
    if (figures.empty()) named.fail("skipped: it has no measure");
    named.add_sample(1, figures, benchmark.line);
  }
  run.expect_few_samples("Bencher's JSON has one value for each benchmark, and no samples");
}

void read_action_entries(const JsonValue& entries, PooledRun& run) {
  // Entries of one name are one benchmark, as long as they are of different metrics.
  std::map<std::string, std::vector<analysis::Figure>> figures_of;
  std::map<std::string, UniqueNames> names_by_metric;
  for (JsonElements list(entries); const JsonValue* each = list.next();) {
    const JsonObject entry(*each);
    const JsonValue& value = entry.at("value");
    analysis::Figure figure =
        figure_by_unit(value.is_null() ? NAN : value.number(), entry.at("unit").text());
    if (figure.name == kWallTime && figure.value.value_or(0) < 0) {
      throw Malformed(entry.line(), "a time must be 0 or more");
    }
    const std::string name = names_by_metric[figure.name].claim(entry.at("name").text());
    run.case_for(name, name, entry.line());
    figures_of[name].push_back(std::move(figure));
  }
  for (const auto& [name, figures] : figures_of) {
    run.case_for(name, name, entries.line).add_sample(1, figures, entries.line);
  }
  run.expect_few_samples(
      "github-action-benchmark's JSON has one value for each benchmark, and no samples");
}

}  // namespace counters::exchange
