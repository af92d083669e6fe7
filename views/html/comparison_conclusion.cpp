#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "views/document/numbers.hpp"
#include "views/html/conclusions.hpp"
#include "views/html/plots/judged_change.hpp"
#include "views/html/plots/plot.hpp"
#include "views/html/plots/terminal_words.hpp"

namespace counters::report {
namespace {

using Row = v1::Comparison::Row;
using VerdictCounts = std::map<v1::Verdict, std::size_t>;

constexpr std::size_t kLongestSubject = 80;
constexpr std::size_t kLongestReason = 300;
constexpr double kMeansConfidence = 0.99;
/// Warn that slow executions may have been missed only if their share could be this large. With a
/// lower limit, the caveat would appear on almost every page.
constexpr double kLeastMissedShare = 0.01;

constexpr double kLeastMeanGap = 0.03;

/// The most serious verdict first.
constexpr std::pair<v1::Verdict, const char*> kVerdictWords[] = {{v1::WORSE, "worse"},
                                                                 {v1::INCOMPARABLE, "incomparable"},
                                                                 {v1::BETTER, "better"},
                                                                 {v1::INCONCLUSIVE, "inconclusive"},
                                                                 {v1::SAME, "the same"}};

std::string side_name(const v1::Comparison& comparison, std::uint32_t side,
                      const std::string& case_name) {
  const bool is_named = std::cmp_less(side, comparison.sides_size());
  return shortened(is_named ? comparison.sides(static_cast<int>(side)) : case_name,
                   kLongestSubject);
}

/// `b is worse than a`.
std::string claim(v1::Verdict verdict, const std::string& changed, const std::string& base) {
  if (verdict == v1::WORSE) return fmt::format("{} is worse than {}", changed, base);
  if (verdict == v1::BETTER) return fmt::format("{} is better than {}", changed, base);
  if (verdict == v1::SAME) return fmt::format("{} is the same as {}", changed, base);
  if (verdict == v1::INCOMPARABLE)
    return fmt::format("{} cannot be compared with {}", changed, base);
  return fmt::format("It is not clear whether {} differs from {}", changed, base);
}

/// Text such as ` (99% interval +1.0% to +3.0%)`. Without an interval, the p-value or a reason.
std::string certainty(const v1::Comparison& comparison, const Row& row) {
  const JudgedChange change = judged_change(row);
  if (!change.low || !change.high) {
    if (change.ratio) return " (too few samples for an interval)";
    if (!row.has_p() || row.means().decide()) return "";
    return row.p() < 0.001 ? " (p < 0.001)" : fmt::format(" (p = {:.3f})", row.p());
  }
  if (*change.low == *change.high) return " (with no spread)";
  return fmt::format(" ({:g}% interval {} to {})",
                     100 * (row.means().decide() ? kMeansConfidence : comparison.confidence()),
                     views::percent_change(*change.low), views::percent_change(*change.high));
}

/// Text such as `time rose by 2.0%`. Says "rose" or "fell" only if the verdict is WORSE or BETTER.
/// Empty if a side has no value.
std::string movement(const Row& row) {
  const JudgedChange change = judged_change(row);
  if (!change.base || !change.changed) return "";
  const std::string metric = (row.means().decide() ? "mean " : "") +
                             axis_title(views::heading_of(row.metric()), row.source());
  if (!change.ratio) {
    return fmt::format("{} went from {} to {}", metric, views::quantity(*change.base, row.unit()),
                       views::quantity(*change.changed, row.unit()));
  }
  const std::string percent = views::percent_change(*change.ratio);
  if (*change.ratio == 1 || (row.verdict() != v1::WORSE && row.verdict() != v1::BETTER)) {
    return fmt::format("{} changed by {}", metric, percent);
  }
  return fmt::format("{} {} by {}", metric, *change.ratio > 1 ? "rose" : "fell", percent.substr(1));
}

/// Why the row has its verdict.
std::string grounds(const v1::Comparison& comparison, const Row& row) {
  std::string text = row.verdict() == v1::INCOMPARABLE ? "" : movement(row);
  if (text.empty()) {
    return row.has_reason() ? shortened(row.reason(), kLongestReason) : "a side has no value";
  }
  text += certainty(comparison, row);
  if (const std::string tail = slow_tail_text(row); !tail.empty()) text += ", as " + tail;
  // Mention a mean that moved differently from the median: a gate checks the mean too, and would
  // otherwise seem to fail for no reason.
  if (const v1::Comparison::Means& means = row.means();
      !means.decide() && means.has_ratio() && row.has_ratio() &&
      std::abs(means.ratio() / row.ratio() - 1) >= kLeastMeanGap) {
    text += ", while its mean changed by " + views::percent_change(means.ratio());
  }
  if (row.verdict() == v1::INCONCLUSIVE && row.has_reason()) {
    return text + "; " + shortened(row.reason(), kLongestReason);
  }
  if (row.verdict() == v1::SAME && row.margin() > 0) {
    text += fmt::format(", within the margin of {:.3g}%", 100 * row.margin());
  }
  if (const double missed = row.means().missed_share();
      row.verdict() != v1::WORSE && missed >= kLeastMissedShare) {
    text += fmt::format(", though a slow execution rarer than 1 in {:.0f} may have been missed",
                        1 / missed);
  }
  return text;
}

/// The deciding row with `verdict` that changed most, or null if there is none. A row whose work
/// was optimised away is chosen only if there is no other.
const Row* largest_with(v1::Verdict verdict, const v1::Comparison& comparison) {
  ComparedRows rows = deciding_rows(comparison);
  std::erase_if(rows, [&](const Row* row) { return row->verdict() != verdict; });
  if (rows.empty()) return nullptr;
  return std::ranges::max(
      rows, {}, [](const Row* row) { return std::pair(!row->optimised_away(), change_size(row)); });
}

/// The number of benchmarks with each verdict, for each side, omitting counts of 0. They come from
/// the totals, which include the rows that a threshold hides.
std::map<std::uint32_t, VerdictCounts> counts_by_side(const v1::Comparison& comparison) {
  std::map<std::uint32_t, VerdictCounts> sides;
  for (const v1::Comparison::Total& total : comparison.totals()) {
    if (total.metric() != comparison.metric()) continue;
    VerdictCounts& counts = sides[total.side()] = {{v1::WORSE, total.worse()},
                                                   {v1::BETTER, total.better()},
                                                   {v1::SAME, total.same()},
                                                   {v1::INCONCLUSIVE, total.inconclusive()},
                                                   {v1::INCOMPARABLE, total.incomparable()}};
    std::erase_if(counts, [](const auto& each) { return each.second == 0; });
  }
  return sides;
}

std::size_t sum_of(const VerdictCounts& counts) {
  std::size_t sum = 0;
  for (const auto& [verdict, count] : counts) sum += count;
  return sum;
}

/// `1 is better, 30 are the same`.
std::string counts_text(const VerdictCounts& counts) {
  std::vector<std::string> parts;
  for (const auto& [verdict, word] : kVerdictWords) {
    const auto found = counts.find(verdict);
    if (found == counts.end()) continue;
    parts.push_back(fmt::format("{} {} {}", views::grouped(static_cast<double>(found->second)),
                                found->second == 1 ? "is" : "are", word));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

/// The clause about one side's benchmarks. `row` is the example to quote; it is null if a threshold
/// hides every row that has the overall verdict.
std::string side_clause(const v1::Comparison& comparison, std::uint32_t side, const Row* row,
                        VerdictCounts counts) {
  const v1::Verdict verdict = comparison.verdict();
  std::string text = claim(verdict, side_name(comparison, side, row ? row->new_case() : ""),
                           side_name(comparison, 0, row ? row->base_case() : ""));
  const std::size_t all = sum_of(counts);
  const std::size_t alike = counts[verdict];
  counts.erase(verdict);
  if (all > 1) {
    text += fmt::format(" in {} of {}", views::grouped(static_cast<double>(alike)),
                        counted(all, "benchmark"));
  }
  if (row == nullptr) {
    text += ", with changes under the threshold";
  } else {
    const std::string name = shortened(row->name(), kLongestSubject);
    const bool has_changed = verdict == v1::WORSE || verdict == v1::BETTER;
    if (all > 1 && alike > 1) {
      text += has_changed ? ", most in " + name : ", such as " + name;
    } else if (!comparison.sides().empty()) {
      text += (all > 1 ? ", namely " : " in ") + name;
    }
    text += ": " + grounds(comparison, *row);
  }
  return counts.empty() ? text : text + "; " + counts_text(counts);
}

/// The clause about the sides other than `told`: counts each side under its most serious verdict,
/// and names the best side.
std::string other_sides_clause(const v1::Comparison& comparison, std::uint32_t told,
                               const std::map<std::uint32_t, VerdictCounts>& sides) {
  VerdictCounts others;
  for (const auto& side : sides) {
    const auto* const gravest = std::ranges::find_if(
        kVerdictWords, [&](const auto& each) { return side.second.contains(each.first); });
    if (side.first != told && gravest != std::end(kVerdictWords)) ++others[gravest->first];
  }
  if (others.empty()) return "";
  std::string text =
      fmt::format("; of the other {}, {}", comparison.builds().empty() ? "sides" : "builds",
                  counts_text(others));
  const Row* const best = largest_with(v1::BETTER, comparison);
  if (best == nullptr || best->side() == told || !comparison.sides().empty()) return text;
  return text + fmt::format(", and the best is {}: {}",
                            side_name(comparison, best->side(), best->new_case()),
                            grounds(comparison, *best));
}

std::string flags_clause(const v1::FlagSearch& search) {
  if (search.minimal().empty()) return "; the search found no flag to explain";
  return fmt::format("; the search traced the {} to {}, which the fresh comparison {}",
                     search.effect() == v1::BETTER ? "gain" : "loss",
                     shortened(fmt::format("{}", fmt::join(search.minimal(), " ")), kLongestReason),
                     search.confirmed() ? "confirms" : "does not confirm");
}

std::string unmatched_clause(const v1::Comparison& comparison) {
  std::set<std::string_view> names;
  for (const v1::Comparison::Unmatched& each : comparison.unmatched()) names.insert(each.name());
  if (names.empty()) return "";
  return fmt::format("; {} could not be compared", counted(names.size(), "benchmark"));
}

/// The conclusion when no row has the overall verdict.
std::string rowless_conclusion(const v1::Comparison& comparison) {
  if (comparison.verdict() == v1::SAME && !comparison.builds().empty()) {
    return "All builds that succeeded have the same machine code, so none is better or worse.";
  }
  if (comparison.unmatched().empty()) return "Nothing could be compared.";
  const auto& all = comparison.unmatched();
  const auto failed = std::ranges::find_if(all, &v1::Comparison::Unmatched::has_failure);
  const v1::Comparison::Unmatched& example = failed == all.end() ? all[0] : *failed;
  VerdictCounts compared;
  for (const Row* row : deciding_rows(comparison)) ++compared[row->verdict()];
  return fmt::format(
      "There is no overall verdict{}, as {} {}{}.", unmatched_clause(comparison),
      shortened(example.name(), kLongestSubject),
      example.has_failure()
          ? "has no figures: " +
                shortened(example.failure().substr(0, example.failure().find('\n')), kLongestReason)
          : "is not on every side",
      compared.empty() ? "" : "; of the rest, " + counts_text(compared));
}

}  // namespace

std::string conclusion(const v1::Comparison& comparison) {
  std::map<std::uint32_t, VerdictCounts> sides = counts_by_side(comparison);
  const Row* const row = largest_with(comparison.verdict(), comparison);
  const auto hidden = std::ranges::find_if(
      sides, [&](const auto& side) { return side.second.contains(comparison.verdict()); });
  if (row == nullptr && hidden == sides.end()) return rowless_conclusion(comparison);
  const std::uint32_t side = row != nullptr ? row->side() : hidden->first;
  const std::string text = side_clause(comparison, side, row, sides[side]);
  if (comparison.has_flags()) return text + flags_clause(comparison.flags()) + ".";
  return text + other_sides_clause(comparison, side, sides) + unmatched_clause(comparison) + ".";
}

std::string gate_conclusion(const v1::Comparison& comparison) {
  if (!comparison.has_gate()) return "";
  const char* outcome = "is undecided";
  if (comparison.gate() == v1::Comparison::PASSED) outcome = "passes";
  if (comparison.gate() == v1::Comparison::EXCEEDED) outcome = "fails";
  return fmt::format("The gate {}. {}", outcome, views::gate_line(comparison));
}

}  // namespace counters::report
