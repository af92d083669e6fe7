#include "exchange/json/criterion_samples.hpp"

#include "exchange/importing/lines.hpp"
#include "exchange/importing/units.hpp"
#include "exchange/json/readers.hpp"

namespace counters::exchange {

void add_criterion_samples(const CriterionSamples& samples, ImportedCase& to) {
  JsonElements counts(samples.iterations), totals(samples.totals);
  if (counts.count() != totals.count()) {
    throw Malformed(samples.totals.line, "\"{}\" has {} values, but \"{}\" has {}",
                    samples.totals.name, totals.count(), samples.iterations.name, counts.count());
  }
  if (totals.count() == 0) {
    throw Malformed(samples.totals.line, "\"{}\" is empty", samples.totals.name);
  }
  while (const JsonValue* total = totals.next()) {
    const JsonValue& count = *counts.next();
    const double iterations = count.amount();
    if (iterations < 1) throw Malformed(count.line, "a sample needs 1 iteration or more");
    std::vector figures{figure_by_unit(total->amount() / iterations, samples.unit)};
    if (figures.front().name == kWallTime) {
      const double seconds = figures.front().value.value_or(0) / 1e9;
      for (const auto& [amount, unit] : samples.work) {
        figures.push_back(figure_by_unit(amount / seconds, unit + "/s"));
      }
    }
    to.add_sample(iterations, figures, total->line);
  }
}

void read_criterion_message(const JsonObject& message, PooledRun& run) {
  CriterionSamples samples{message.at("iteration_count"), message.at("measured_values"),
                           message.at("unit").text()};
  if (const JsonValue* throughput = message.find("throughput")) {
    for (JsonElements list(*throughput); const JsonValue* each = list.next();) {
      const JsonObject work(*each);
      samples.work.push_back({work.at("per_iteration").amount(), work.at("unit").text()});
    }
  }
  const std::string id = message.at("id").text();
  add_criterion_samples(samples, run.case_for(id, id, message.line()));
}

}  // namespace counters::exchange
