#include "profile/costs/call_paths.hpp"

#include <algorithm>
#include <cmath>

namespace counters::profile {
namespace {

/// Calls `visit` with each stack, each of its functions once, and that function's outermost index.
void visit_functions(std::span<const NamedStack> stacks, std::size_t rows, const auto& visit) {
  std::vector<const NamedStack*> latest(rows);
  for (const NamedStack& stack : stacks) {
    for (std::size_t depth = 0; depth < stack.frames.size(); ++depth) {
      const RowId row = stack.frames[depth];
      if (std::exchange(latest[row], &stack) != &stack) visit(stack, row, depth);
    }
  }
}

struct Branch {
  std::vector<const NamedStack*> stacks;
  SideCosts costs;
};

/// Divides the stacks by their frame at `depth`, counted from the side that `direction` names.
std::map<RowId, Branch> branches_at(const std::vector<const NamedStack*>& stacks, std::size_t depth,
                                    Direction direction) {
  std::map<RowId, Branch> branches;
  for (const NamedStack* stack : stacks) {
    const Frames& frames = stack->frames;
    if (depth >= frames.size()) continue;
    Branch& branch =
        branches[frames[direction == Direction::kCallersFirst ? depth : frames.size() - 1 - depth]];
    branch.stacks.push_back(stack);
    add_costs(stack->costs, branch.costs);
  }
  return branches;
}

std::vector<const NamedStack*> pointers_to(std::span<const NamedStack> stacks) {
  std::vector<const NamedStack*> pointers;
  for (const NamedStack& stack : stacks) pointers.push_back(&stack);
  return pointers;
}

/// 0 unless the difference is beyond its error.
double sure_change(const CostSamples& base, const CostSamples& changed,
                   const Estimator& estimator) {
  const Estimate change = estimator.difference(base, changed);
  return std::abs(change.mean) > change.error ? change.mean : 0;
}

std::optional<RowId> find_changed_function(std::span<const NamedStack> stacks,
                                           const std::deque<Row>& rows,
                                           const Estimator& estimator) {
  std::vector<double> changes;
  changes.reserve(rows.size());
  for (const Row& row : rows) {
    changes.push_back(row.name == kStackCut
                          ? 0
                          : sure_change(row.sides[0].inclusive, row.sides[1].inclusive, estimator));
  }
  const double largest = std::ranges::max(changes, {}, [](double each) { return std::abs(each); });
  if (largest == 0) return std::nullopt;
  // Depths are averaged over the side on which the cost is higher.
  const std::size_t side = largest > 0 ? 1 : 0;
  std::vector<double> depths(rows.size());
  visit_functions(stacks, rows.size(), [&](const NamedStack& stack, RowId row, std::size_t depth) {
    if (changes[row] / largest < 0.5) return;
    depths[row] +=
        double(depth + 1) * stack.costs[side].sum() / rows[row].sides[side].inclusive.sum();
  });
  return static_cast<RowId>(std::ranges::max_element(depths) - depths.begin());
}

}  // namespace

void add_inclusive_costs(std::span<const NamedStack> stacks, std::deque<Row>& rows) {
  visit_functions(stacks, rows.size(), [&](const NamedStack& stack, RowId row, std::size_t) {
    for (std::size_t side = 0; side < rows[row].sides.size(); ++side)
      rows[row].sides[side].inclusive.add(stack.costs.at(side));
  });
}

Frames without_recursion(std::span<const RowId> frames) {
  Frames path;
  for (const RowId frame : frames) {
    path.erase(std::ranges::find(path, frame), path.end());
    path.push_back(frame);
  }
  return path;
}

std::vector<NamedStack> paths_to(RowId function, std::span<const NamedStack> stacks) {
  std::map<Frames, SideCosts> sums;
  for (const NamedStack& stack : stacks) {
    const auto call = std::ranges::find(stack.frames, function);
    if (call != stack.frames.end())
      add_costs(stack.costs, sums[without_recursion({stack.frames.begin(), call + 1})]);
  }
  std::vector<NamedStack> paths;
  paths.reserve(sums.size());
  for (auto& [frames, costs] : sums) paths.push_back({frames, std::move(costs)});
  return paths;
}

ComparedPaths find_compared_paths(std::span<const NamedStack> stacks, Direction direction) {
  struct Pending {
    std::vector<const NamedStack*> stacks;
    int path;
    std::size_t depth;
  };
  ComparedPaths found;
  for (std::vector<Pending> pending{{pointers_to(stacks), -1, 0}}; !pending.empty();) {
    const Pending parent = std::move(pending.back());
    pending.pop_back();
    for (auto& [frame, branch] : branches_at(parent.stacks, parent.depth, direction)) {
      if (!is_worth_comparing(branch.costs[0], branch.costs[1])) continue;
      found.distinct += branch.stacks.size() < parent.stacks.size() ? 1 : 0;
      pending.push_back({std::move(branch.stacks), int(found.paths.size()), parent.depth + 1});
      found.paths.push_back({parent.path, frame});
      found.costs.push_back(std::move(branch.costs));
    }
  }
  return found;
}

std::optional<ChangedPath> find_changed_path(std::span<const NamedStack> stacks,
                                             const std::deque<Row>& rows,
                                             const Estimator& estimator) {
  constexpr double kLeastShareOfCaller = 1.0 / 3;
  const std::optional<RowId> function = find_changed_function(stacks, rows, estimator);
  if (!function) return std::nullopt;
  const std::vector<NamedStack> paths = paths_to(*function, stacks);
  std::vector<const NamedStack*> members = pointers_to(paths);
  ChangedPath changed;
  Frames& frames = changed.path.frames;
  const double whole = sure_change(rows[*function].sides[0].inclusive,
                                   rows[*function].sides[1].inclusive, estimator);
  for (;;) {
    std::map<RowId, Branch> callers = branches_at(members, frames.size(), Direction::kCallersLast);
    const auto share = [&](const std::pair<const RowId, Branch>& caller) {
      return sure_change(caller.second.costs[0], caller.second.costs[1], estimator) / whole;
    };
    const auto best = std::ranges::max_element(callers, {}, share);
    changed.is_partial = best != callers.end();
    if (best == callers.end() || share(*best) < kLeastShareOfCaller) return changed;
    frames.insert(frames.begin(), best->first);
    changed.path.costs = std::move(best->second.costs);
    members = std::move(best->second.stacks);
  }
}

}  // namespace counters::profile
