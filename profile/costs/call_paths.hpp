// Inclusive costs, a function's callers, and the call path that changed most.
#pragma once

#include <span>

#include "profile/costs/named_stacks.hpp"
#include "proto/call_graph.hpp"

namespace counters::profile {

/// Sets Row::Side::inclusive.
void add_inclusive_costs(std::span<const NamedStack> stacks, std::deque<Row>& rows);

/// Without the rounds of a recursion: where a function comes again, the path goes on from its first
/// call.
Frames without_recursion(std::span<const RowId> frames);

/// The paths that lead to the outermost call of `function`, each with the cost of that call.
std::vector<NamedStack> paths_to(RowId function, std::span<const NamedStack> stacks);

enum class Direction { kCallersFirst, kCallersLast };

struct ComparedPaths {
  std::vector<CallGraph::Path> paths;  ///< Without their errors.
  std::vector<SideCosts> costs;        ///< Of each path.
  std::size_t distinct = 0;            ///< A path with the same samples as its parent is not.
};

/// The starts, or the ends, of stacks that are worth comparing.
ComparedPaths find_compared_paths(std::span<const NamedStack> stacks, Direction direction);

struct ChangedPath {
  NamedStack path;
  bool is_partial = false;  ///< It lacks outer frames, as the change is spread over them.
};

/// The innermost function that holds at least half of the largest change, with as many of its
/// callers as share that change. Empty if no function's inclusive cost differs beyond its error.
std::optional<ChangedPath> find_changed_path(std::span<const NamedStack> stacks,
                                             const std::deque<Row>& rows,
                                             const Estimator& estimator);

}  // namespace counters::profile
