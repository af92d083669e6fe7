#include "profile/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "profile/assembly/assembly.hpp"
#include "profile/costs/breakdowns.hpp"
#include "profile/costs/call_paths.hpp"
#include "profile/doubts.hpp"

namespace counters::profile {
namespace {

constexpr std::size_t kMostCallers = 5;
constexpr std::size_t kFewestRoundsForAPath = 2;

std::vector<std::vector<FunctionCost>> function_costs_of(const Recording& recording) {
  Stems stems;
  for (const Location& each : recording.stacks.locations())
    each.module->add_stems(each.address, stems);
  for (auto& [key, module] : recording.reader->modules) module.make_functions(stems);
  std::vector<std::vector<FunctionCost>> sides;
  sides.reserve(recording.sides.size());
  for (const RecordedSide& side : recording.sides)
    sides.push_back(find_function_costs(recording, side));
  return sides;
}

/// Debug information takes long to read, and a plain table of one command shows nothing of it.
bool needs_sources(const Recording& recording, const Options& options) {
  return recording.sides.size() > 1 || options.shows_callers || options.shows_lines ||
         options.shows_threads || options.sorts_by_inclusive || options.needs_graph ||
         !options.function.empty();
}

/// Keeps the first `count` by Figures::rank, in that order.
template <typename Item>
void keep_largest(std::vector<Item>& items, std::size_t count, const Figures& figures) {
  std::ranges::stable_sort(items, std::greater(),
                           [&](const Item& item) { return figures.rank(item.costs); });
  items.resize(std::min(items.size(), count));
}

class Explainer {
 public:
  Explainer(const Recording& recording, const Options& options)
      : recording_(recording),
        options_(options),
        is_pair_(recording.sides.size() > 1),
        function_costs_(function_costs_of(recording)),
        table_(function_costs_, options),
        rows_(table_.rows()),
        namer_(recording, table_, needs_sources(recording, options)),
        profile_(recording.outline) {
    if (!recording.is_exact()) stacks_ = namer_.named_stacks();
    if (options.shows_lines) lines_ = find_source_lines(recording, namer_, rows_);
    add_inclusive_costs(stacks_, rows_);
    table_.add_sizes();
  }

  Explanation explain() && {
    SideCosts sums;
    for (const Row& row : rows_) add_costs(costs_of(row), sums);
    const Figures figures(recording_, sums, count_comparisons());
    const std::vector<const Row*> listed = add_functions(figures);
    add_total(sums, figures);
    if (!recording_.is_exact()) add_stack_figures(figures);
    keep_largest(lines_, options_.limit, figures);
    for (const SourceLine& line : lines_) {
      v1::Profile::Function& added = *profile_.add_lines() =
          figures.function(rows_[line.function].name, line.costs);
      added.set_file(line.file);
      added.set_line(line.line);
    }
    if (options_.shows_assembly) add_assembly(function_costs_, listed, options_, profile_);
    add_doubts(recording_, rows_, options_, profile_);
    if (!options_.needs_graph) return {std::move(profile_)};
    return {std::move(profile_),
            make_call_graph(recording_, namer_, table_, options_.shows_threads)};
  }

 private:
  /// Every difference that the profile could show as beyond its error.
  std::size_t count_comparisons() {
    if (!is_pair_ || recording_.is_exact()) return 1;
    std::size_t count = find_compared_paths(stacks_, Direction::kCallersLast).distinct;
    for (const Row& row : rows_) {
      const bool has_callees = row.sides[0].inclusive.sum() + row.sides[1].inclusive.sum() >
                               row.sides[0].cost_samples.sum() + row.sides[1].cost_samples.sum();
      count +=
          int(is_worth_comparing(row.sides[0].cost_samples, row.sides[1].cost_samples)) +
          int(has_callees && is_worth_comparing(row.sides[0].inclusive, row.sides[1].inclusive));
    }
    for (const SourceLine& line : lines_)
      count += int(is_worth_comparing(line.costs[0], line.costs[1]));
    count = std::max(count + 3, kFewestComparisons);  // With the rest, the overlap and the total.
    profile_.set_comparisons(static_cast<std::uint32_t>(count));
    return count;
  }

  /// Returns the rows that it has listed.
  std::vector<const Row*> add_functions(const Figures& figures) {
    struct Ranked {
      std::tuple<bool, std::pair<double, double>, std::pair<double, double>> rank;
      RowId id;
    };
    std::vector<Ranked> order;
    for (RowId id = 0; id < rows_.size(); ++id) {
      const Row& row = rows_[id];
      auto ranks = std::pair(figures.rank(costs_of(row)),
                             figures.rank(costs_of(row, &Row::Side::inclusive)));
      if (options_.sorts_by_inclusive) std::swap(ranks.first, ranks.second);
      // A function without an own cost is listed only where the user looks for it.
      const bool has_cost =
          !row.sides.front().cost_samples.is_empty() || !row.sides.back().cost_samples.is_empty();
      const bool is_listable =
          row.is_wanted && (has_cost || options_.sorts_by_inclusive || !options_.function.empty() ||
                            (options_.lists_instances && !row.is_inlined));
      if (is_listable || has_cost) order.push_back({{is_listable, ranks.first, ranks.second}, id});
    }
    std::ranges::sort(order, [&](const Ranked& a, const Ranked& b) {
      return std::tie(b.rank, rows_[a.id].name) < std::tie(a.rank, rows_[b.id].name);
    });
    std::vector<const Row*> listed;
    SideCosts rest;
    for (const auto& [rank, id] : order) {
      if (!std::get<0>(rank) || listed.size() == options_.limit) {
        add_costs(costs_of(rows_[id]), rest);
        continue;
      }
      listed.push_back(&rows_[id]);
      v1::Profile::Function& function = *profile_.add_functions() = figures.function(rows_[id]);
      if (!options_.shows_callers) continue;
      std::vector<NamedStack> paths = paths_to(id, stacks_);
      keep_largest(paths, kMostCallers, figures);
      for (const NamedStack& path : paths) *function.add_callers() = figures.path(path, rows_);
    }
    if (const std::size_t others = order.size() - listed.size(); others > 0) {
      *profile_.mutable_rest() =
          figures.function(fmt::format("({} other{})", others, others > 1 ? "s" : ""), rest);
    }
    return listed;
  }

  void add_total(const SideCosts& sums, const Figures& figures) {
    SideCosts total = sums, overlap;
    for (std::size_t side = 0; side < recording_.sides.size() && !recording_.is_exact(); ++side) {
      total.at(side) = recording_.sides[side].wall;
      total.at(side).samples = sums.at(side).samples;
      overlap.at(side) = recording_.sides[side].overlap;
    }
    *profile_.mutable_total() = figures.function("(total)", total);
    if (!overlap[0].is_empty() || !overlap[1].is_empty())
      *profile_.mutable_overlap() = figures.function("(in parallel)", overlap);
  }

  void add_stack_figures(const Figures& figures) {
    for (int side = 0; side < profile_.sides_size(); ++side)
      profile_.mutable_sides(side)->set_cut_stacks(
          rows_[namer_.cut()].sides[side].inclusive.samples);
    add_threads(recording_, namer_, rows_, profile_);
    if (!is_pair_ || recording_.rounds() < kFewestRoundsForAPath) return;
    if (const auto changed = find_changed_path(stacks_, rows_, figures.of_differences())) {
      *profile_.mutable_changed_path() = figures.path(changed->path, rows_);
      if (changed->is_partial) profile_.mutable_changed_path()->set_partial(true);
    }
  }

  const Recording& recording_;
  const Options& options_;
  bool is_pair_;
  std::vector<std::vector<FunctionCost>> function_costs_;
  RowTable table_;
  std::deque<Row>& rows_;
  StackNamer namer_;
  std::vector<NamedStack> stacks_;
  std::vector<SourceLine> lines_;
  v1::Profile profile_;
};

}  // namespace

Explanation explain(const Recording& recording, const Options& options) {
  return Explainer(recording, options).explain();
}

}  // namespace counters::profile
