#include "exchange/rust/libtest.hpp"

#include <set>

#include "exchange/importing/lines.hpp"
#include "exchange/importing/units.hpp"

namespace counters::exchange {
namespace {

constexpr std::string_view kBenchMark = "bench:";

struct LibtestOutcome {
  std::string_view program;  ///< Empty unless cargo's own messages are in the text.
  std::string_view name;
  Line line;
  std::optional<std::string_view> numbers;  ///< Empty for a failure.
};

/// The NAME in cargo's `Running benches/sums.rs (target/release/deps/NAME-HASH)`.
std::optional<std::string_view> program_in(std::string_view line) {
  constexpr std::string_view kFolder = "/deps/";
  const std::size_t at = line.rfind(kFolder);
  if (!line.starts_with("Running ") || at == line.npos) return std::nullopt;
  line.remove_prefix(at + kFolder.size());
  return line.substr(0, line.find('-'));
}

void for_each_outcome(std::string_view text, const auto& visit) {
  std::string_view program, name;
  for (Lines lines(text); const std::optional<Line> line = lines.next();) {
    std::string_view rest = trimmed(line->text);
    program = program_in(rest).value_or(program);
    // The name is printed first, and what the benchmark prints may push its result to a later line.
    if (const std::size_t dots = rest.find(" ...");
        rest.starts_with("test ") && dots != rest.npos) {
      name = trimmed(rest.substr(4, dots - 4));
      rest = trimmed(rest.substr(dots + 4));
    }
    if (name.empty()) continue;
    if (rest.starts_with(kBenchMark)) {
      const std::string_view numbers = trimmed(rest.substr(kBenchMark.size()));
      if (!numbers.empty() && !is_digit(numbers.front())) continue;
      visit(LibtestOutcome{program, name, *line, numbers});
    } else if (rest == "FAILED") {
      visit(LibtestOutcome{program, name, *line});
    } else if (rest != "ok" && !rest.starts_with("ignored")) {
      continue;
    }
    name = {};
  }
}

std::optional<double> number_with_commas(std::string_view word) {
  // A comma that no group of three digits follows is somebody's decimal mark.
  const std::string_view whole = word.substr(0, word.find('.'));
  if (contains(whole, ",") && whole.size() - whole.rfind(',') != 4) return std::nullopt;
  std::string digits(word);
  std::erase(digits, ',');
  return to_number(digits);
}

/// Reads `1,234.5 ns/iter (+/- 67) = 890 MB/s`, whose throughput is optional.
std::vector<analysis::Figure> libtest_figures(std::string_view text, const Line& line) {
  std::vector<analysis::Figure> figures;
  const auto require = [&](bool holds) {
    if (holds) return;
    throw Malformed(line.number, "this result of libtest is damaged or cut short: {}",
                    excerpt(trimmed(line.text)));
  };
  const auto take_figure = [&](std::string_view unit_end) {
    const std::optional<double> value = number_with_commas(take_word(text));
    const std::string_view unit = take_word(text);
    require(value && unit.ends_with(unit_end));
    figures.push_back(figure_by_unit(value.value_or(0), unit));
    figures.back().note = "each sample is the median of one run";
  };
  take_figure("/iter");
  require(take_word(text) == "(+/-" && take_word(text).ends_with(')'));
  if (take_word(text) == "=") take_figure("/s");
  return figures;
}

}  // namespace

std::optional<v1::Run> read_libtest(std::string_view text, ValueBudget& budget) {
  if (!contains(text, kBenchMark)) return std::nullopt;
  std::map<std::string_view, std::set<std::string_view>> programs_with;
  bool has_results = false;
  for_each_outcome(text, [&](const LibtestOutcome& outcome) {
    if (programs_with[outcome.name].insert(outcome.program).second) {
      budget.spend(1, outcome.line.number);
    }
    has_results = has_results || outcome.numbers;
  });
  if (!has_results) return std::nullopt;
  PooledRun run("libtest", budget);
  for_each_outcome(text, [&](const LibtestOutcome& outcome) {
    const bool is_shared = programs_with.at(outcome.name).size() > 1 && !outcome.program.empty();
    const std::string name = is_shared ? fmt::format("{}::{}", outcome.program, outcome.name)
                                       : std::string(outcome.name);
    ImportedCase& benchmark = run.case_for(name, name, outcome.line.number);
    if (!outcome.numbers) return benchmark.fail("failed");
    benchmark.add_sample(1, libtest_figures(*outcome.numbers, outcome.line), outcome.line.number);
  });
  run.expect_few_samples("libtest prints one median for each benchmark, and not its samples");
  return run.finish();
}

}  // namespace counters::exchange
