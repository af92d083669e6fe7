#include <algorithm>
#include <cmath>
#include <map>

#include "exchange/importing/lines.hpp"
#include "exchange/importing/units.hpp"
#include "exchange/json/parameters.hpp"
#include "exchange/json/readers.hpp"

namespace counters::exchange {
namespace {

/// JMH writes NaN and infinity as text.
double jmh_number(const JsonValue& value) {
  return value.json == "\"+INF\"" || value.json == "\"-INF\"" ? NAN : value.number();
}

/// Under the mode `sample`, an iteration is a list of pairs: a time, and how often it was seen.
double histogram_mean(const JsonValue& histogram) {
  double sum = 0, count = 0;
  for (JsonElements bins(histogram); const JsonValue* bin = bins.next();) {
    JsonElements pair(*bin);
    if (pair.count() != 2) throw Malformed(bin->line, "expected a time and its count");
    const double time = pair.next()->amount();
    const double times_seen = pair.next()->amount();
    sum += time * times_seen;
    count += times_seen;
  }
  return count > 0 ? sum / count : NAN;
}

/// The mean of each fork's iterations, or NaN for a fork without any. The iterations of a fork
/// share their compiled code and their heap, so they are no independent samples.
std::vector<double> fork_means(const JsonObject& metric) {
  const JsonValue* histograms = metric.find("rawDataHistogram");
  const JsonValue* forks = histograms != nullptr ? histograms : metric.find("rawData");
  if (forks == nullptr) return {};
  std::vector<double> means;
  for (JsonElements list(*forks); const JsonValue* fork = list.next();) {
    double sum = 0, count = 0;
    for (JsonElements iterations(*fork); const JsonValue* each = iterations.next(); ++count) {
      sum += histograms != nullptr ? histogram_mean(*each) : jmh_number(*each);
    }
    means.push_back(count > 0 ? sum / count : NAN);
  }
  return means;
}

struct JmhMetric {
  std::string name;  ///< Empty for the primary metric, which is named by its unit.
  std::string unit;
  double score;
  std::vector<double> forks;

  JmhMetric(std::string_view field, const JsonObject& metric)
      // Before version 1.37, a middle dot starts the names of the profilers' metrics.
      : name(field.substr(field.starts_with("\u00b7") ? 2 : 0)),
        unit(metric.at("scoreUnit").text()),
        score(jmh_number(metric.at("score"))),
        forks(fork_means(metric)) {
    if (std::ranges::all_of(forks, [](double mean) { return std::isnan(mean); })) forks.clear();
  }

  analysis::Figure figure(double value) const {
    analysis::Figure made = figure_by_unit(value, unit);
    if (name.empty()) return made;
    if (made.name == kOperationRate) made.unit = kOperationRate;
    // JMH's megabytes are 2^20 bytes.
    if (unit == "MB/sec") made = figure_by_unit(value, "MiB/s");
    made.name = excerpt(name, 256);
    return made;
  }
};

void add_forks(const JsonObject& result, ImportedCase& to) {
  std::vector metrics{JmhMetric("", JsonObject(result.at("primaryMetric")))};
  if (metrics.front().score < 0 ||
      std::ranges::any_of(metrics.front().forks, [](double mean) { return mean < 0; })) {
    throw Malformed(result.at("primaryMetric").line, "a score must be 0 or more");
  }
  if (const JsonValue* secondary = result.find("secondaryMetrics")) {
    const JsonObject named(*secondary);
    for (const JsonValue& each : named.fields()) metrics.emplace_back(each.name, JsonObject(each));
  }
  for (std::size_t fork = 0; fork < metrics.front().forks.size(); ++fork) {
    std::vector<analysis::Figure> figures;
    for (const JmhMetric& metric : metrics) {
      if (fork < metric.forks.size()) figures.push_back(metric.figure(metric.forks[fork]));
    }
    to.add_sample(1, figures, result.line());
  }
  for (const JmhMetric& metric : metrics) {
    analysis::Figure score = metric.figure(metric.score);
    score.note = "the file has only the score of all forks";
    to.add_summary(score, result.line());
  }
}

void read_jmh_result(const JsonObject& result, UniqueNames& keys, PooledRun& run) {
  const std::map<std::string, std::string> parameters = parameters_in(result.find("params"));
  const std::string name = with_parameters(result.at("benchmark").text(), parameters);
  ImportedCase& added =
      run.case_for(name, keys.claim(name + " " + result.at("mode").text()), result.line());
  if (const JsonValue* threads = result.find("threads"))
    added.set_parameter("threads", threads->json);
  if (const JsonValue* jdk = result.find("jdkVersion")) added.set_parameter("jdk", jdk->text());
  for (const auto& [key, value] : parameters) added.set_parameter(key, value);
  add_forks(result, added);
}

}  // namespace

v1::Run read_jmh(const JsonValue& results, ValueBudget& budget) {
  PooledRun run("jmh", budget);
  UniqueNames keys;
  for (JsonElements list(results); const JsonValue* each = list.next();) {
    read_jmh_result(JsonObject(*each), keys, run);
  }
  run.expect_few_samples("a sample of JMH is a whole fork, and not one of its iterations",
                         "run it with -f 4 or more");
  return run.finish([](v1::Case& each) {
    for (auto& [name, metric] : *each.mutable_metrics()) {
      if (metric.unit() == kOperationRate) metric.set_higher_is_better(true);
    }
  });
}

}  // namespace counters::exchange
