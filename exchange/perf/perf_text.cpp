// The table that `perf stat` prints by default, with numbers in the user's locale.
#include <algorithm>
#include <cmath>
#include <utility>

#include "exchange/importing/lines.hpp"
#include "exchange/perf/perf_run.hpp"
#include "exchange/perf/perf_stat.hpp"

namespace counters::exchange {
namespace {

constexpr std::string_view kTableHeading = "Performance counter stats for ";
constexpr std::string_view kElapsed = " seconds time elapsed";

/// The length of the thousands separator that starts `text` and has a digit after it, or 0.
std::size_t separator_length(std::string_view text, char point) {
  for (const std::string_view mark : {",", ".", "'", " ", "\u00a0", "\u202f", "\u2019"}) {
    if (mark.front() != point && text.starts_with(mark) && text.size() > mark.size() &&
        is_digit(text[mark.size()])) {
      return mark.size();
    }
  }
  return 0;
}

struct LocalNumber {
  double value;
  bool has_fraction;
};

/// Removes the number that starts `text`. Empty if there is none, or if its last group of digits is
/// not of three: the separator would then be a decimal mark.
std::optional<LocalNumber> take_local_number(std::string_view& text, char point) {
  std::string digits;
  const auto take_digits = [&] {
    const std::size_t length = std::min(text.find_first_not_of(kDigits), text.size());
    digits += text.substr(0, length);
    text.remove_prefix(length);
    return length;
  };
  if (take_digits() == 0) return std::nullopt;
  std::size_t last_group = 3;
  while (const std::size_t length = separator_length(text, point)) {
    text.remove_prefix(length);
    last_group = take_digits();
  }
  const bool has_fraction = text.starts_with(point);
  if (has_fraction) {
    text.remove_prefix(1);
    digits += '.';
    take_digits();
  }
  const std::optional<double> value = to_number(digits);
  if (!value || last_group != 3) return std::nullopt;
  return LocalNumber{*value, has_fraction};
}

/// The `(49.90%)` that ends the line of a multiplexed event. Older versions use square brackets.
std::optional<double> share_counted(std::string_view text, char point) {
  if (!text.ends_with("%)") && !text.ends_with("%]")) return std::nullopt;
  text = trimmed(text.substr(text.find_last_of("([") + 1));
  const std::optional<LocalNumber> share = take_local_number(text, point);
  return share ? std::optional(share->value) : std::nullopt;
}

bool starts_count(std::string_view text) {
  return text.starts_with("<not ") || (!text.empty() && is_digit(text.front()));
}

Malformed damaged_row(const Line& line) {
  return {line.number, "this line of perf stat is damaged: {}", excerpt(trimmed(line.text))};
}

/// Reads `COUNT [UNIT] EVENT`, before the comment and the percentages.
PerfLine parse_row(const Line& line, char point) {
  std::string_view text = trimmed(line.text);
  PerfLine row{.percent_counted = share_counted(text, point).value_or(100)};
  bool is_msec = contains(text, " (msec)");
  if (text.starts_with('<')) {
    row.count = text.substr(0, text.find('>') + 1);
    text.remove_prefix(row.count.size());
  } else if (const std::optional<LocalNumber> count = take_local_number(text, point)) {
    row.value = count->value;
    is_msec = is_msec || (count->has_fraction && contains(text, "-clock"));
  }
  if ((!row.value && !is_perf_absence(row.count)) || text.empty() || !is_blank(text.front())) {
    throw damaged_row(line);
  }
  text = text.substr(0, std::min({text.find(" #"), text.find(" ("), text.find(" [")}));
  // A unit directly follows its count. Without one, the second word is a control group.
  const bool may_have_unit = !text.starts_with("  ");
  row.event = take_word(text);
  if (const std::string_view second = take_word(text); !second.empty()) {
    if (!may_have_unit || !trimmed(text).empty()) throw Malformed(line.number, "{}", kSplitCounts);
    row.unit = std::exchange(row.event, second);
  }
  if (row.event.empty()) throw damaged_row(line);
  if (is_msec && row.unit.empty()) row.unit = "msec";
  return row;
}

/// One output, from the line after its heading.
class PerfTable {
 public:
  PerfTable(const Line& heading, Lines lines, const PerfVisitor& visitor)
      : heading_(heading), lines_(lines), visitor_(visitor) {}

  /// Does nothing if the heading has no table after it.
  void visit() {
    const std::optional<Line> elapsed = find_elapsed();
    if (!elapsed) return;
    // The seconds always have decimals and never have groups, so they show the decimal mark.
    std::string_view seconds = elapsed->text;
    point_ = contains(take_word(seconds), ",") ? ',' : '.';
    visitor_.start();
    visitor_.command(command());
    visit_seconds(*elapsed, "duration_time");
    std::optional<Line> line;
    while ((line = lines_.next()) && line->text.data() != elapsed->text.data()) read_row(*line);
    flush_row();
    while ((line = lines_.next())) {
      const std::string_view text = trimmed(line->text);
      if (text.ends_with(" seconds user")) {
        visit_seconds(*line, "user-time:u");
      } else if (text.ends_with(" seconds sys")) {
        visit_seconds(*line, "system-time:k");
      } else if (!text.empty()) {
        break;
      }
    }
  }

 private:
  std::optional<Line> find_elapsed() const {
    bool has_counts = false;
    for (Lines ahead = lines_; const std::optional<Line> line = ahead.next();) {
      if (contains(line->text, kElapsed)) return line;
      if (contains(line->text, kTableHeading)) break;
      has_counts = has_counts || starts_count(trimmed(line->text));
    }
    if (!has_counts) return std::nullopt;
    throw Malformed(heading_.number,
                    "this output of perf stat is cut short before its elapsed time");
  }

  std::string_view command() const {
    const std::string_view text = heading_.text;
    const std::size_t first = text.find('\'', text.find(kTableHeading)), last = text.rfind('\'');
    return first != text.npos && last > first + 1 ? text.substr(first + 1, last - first - 1) : "''";
  }

  void visit_count(PerfLine count, std::size_t line) const {
    count.is_mean = trimmed(heading_.text).ends_with(" runs):");
    visitor_.count(count, line);
  }

  void visit_seconds(const Line& line, std::string_view event) const {
    std::string_view text = trimmed(line.text);
    const std::optional<LocalNumber> seconds = take_local_number(text, point_);
    if (!seconds || !text.starts_with(' ')) throw damaged_row(line);
    visit_count({.value = std::round(seconds->value * 1e9), .unit = "ns", .event = event},
                line.number);
  }

  void read_row(const Line& line) {
    std::string_view text = trimmed(line.text);
    if (text.starts_with('#')) {
      // If an event has several comments, the share of its time follows the last.
      if (row_) row_->percent_counted = share_counted(text, point_).value_or(row_->percent_counted);
      is_in_run_list_ = is_in_run_list_ || text.starts_with("# Table of");
      return;
    }
    flush_row();
    if (is_in_run_list_) return;
    if (starts_count(text)) {
      row_ = parse_row(line, point_);
      row_line_ = line.number;
    } else if (take_word(text); starts_count(trimmed(text))) {
      throw Malformed(line.number, "{}", kSplitCounts);
    }
  }

  void flush_row() {
    // The elapsed time already stands for duration_time.
    if (row_ && split_scope(row_->event).name != "duration_time") visit_count(*row_, row_line_);
    row_.reset();
  }

  Line heading_;
  Lines lines_;
  const PerfVisitor& visitor_;
  char point_ = '.';
  std::optional<PerfLine> row_;
  std::size_t row_line_ = 0;
  bool is_in_run_list_ = false;  ///< That of `--table`.
};

void scan_perf_text(std::string_view text, const PerfVisitor& visitor) {
  for (Lines lines(text); const std::optional<Line> line = lines.next();) {
    if (visit_perf_heading(line->text, visitor)) continue;
    if (trimmed(line->text).starts_with(kTableHeading)) PerfTable(*line, lines, visitor).visit();
  }
}

}  // namespace

std::optional<v1::Run> read_perf_text(std::string_view text, ValueBudget& budget) {
  if (contains(text, kTableHeading)) {
    return make_perf_run([&](const PerfVisitor& visitor) { scan_perf_text(text, visitor); },
                         budget);
  }
  // With -I, perf prints these column names in place of its heading.
  if (contains(text, " counts unit events")) throw Doubt(0, "{}", kSplitCounts);
  return std::nullopt;
}

}  // namespace counters::exchange
