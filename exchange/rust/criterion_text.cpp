#include <cmath>

#include "exchange/importing/lines.hpp"
#include "exchange/importing/units.hpp"
#include "exchange/json/criterion_samples.hpp"
#include "exchange/rust/criterion.hpp"

namespace counters::exchange {
namespace {

constexpr std::string_view kTimeMark = "time:   [";
constexpr std::string_view kThroughputMark = "thrpt:  [";

/// Whether `text`, which follows a mark, is a measurement. Changes are in percent, and have signs.
bool starts_estimate(std::string_view text) {
  text = trimmed(text);
  return !text.empty() && is_digit(text.front()) && !contains(text, "%");
}

/// The middle one of `LOW unit ESTIMATE unit HIGH unit]`.
analysis::Figure estimate_in(std::string_view text, const Line& line) {
  const std::size_t end = text.find(']');
  text = text.substr(0, end);
  std::vector<analysis::Figure> three;
  while (three.size() <= 3 && !trimmed(text).empty()) {
    const double value = to_number(take_word(text)).value_or(NAN);
    const std::string_view unit = take_word(text);
    if (!(value >= 0) || unit.empty()) break;
    three.push_back(figure_by_unit(value, unit));
  }
  if (end == text.npos || three.size() != 3) {
    throw Malformed(line.number, "this result of criterion is damaged or cut short: {}",
                    excerpt(trimmed(line.text)));
  }
  three[1].note = "each sample is criterion's estimate from one run";
  return three[1];
}

}  // namespace

std::optional<v1::Run> read_criterion_text(std::string_view text, ValueBudget& budget) {
  if (!contains(text, kTimeMark)) return std::nullopt;
  PooledRun run(kCriterion, budget);
  std::string_view previous;
  for (Lines lines(text); const std::optional<Line> line = lines.next();) {
    const std::size_t mark = line->text.rfind(kTimeMark);
    const std::string_view rest =
        mark == text.npos ? "" : line->text.substr(mark + kTimeMark.size());
    if (!starts_estimate(rest)) {
      if (!trimmed(line->text).empty()) previous = trimmed(line->text);
      continue;
    }
    std::vector figures{estimate_in(rest, *line)};
    // The throughput is on the next line, or on several if there are several kinds of work.
    for (Lines ahead = lines; const std::optional<Line> next = ahead.next(); lines = ahead) {
      const std::string_view rate = trimmed(next->text);
      if (!rate.starts_with(kThroughputMark)) break;
      figures.push_back(estimate_in(rate.substr(kThroughputMark.size()), *next));
    }
    // A long name has a line of its own.
    const std::string_view before = trimmed(line->text.substr(0, mark));
    const std::string name(before.empty() ? previous : before);
    run.case_for(name, name, line->number).add_sample(1, figures, line->number);
    previous = {};
  }
  if (run.is_empty()) return std::nullopt;
  run.expect_few_samples("criterion prints one estimate for each benchmark, and not its samples",
                         "use a copy of the folder target/criterion, which has them");
  return run.finish();
}

}  // namespace counters::exchange
