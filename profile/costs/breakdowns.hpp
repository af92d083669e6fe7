// Other divisions of a recording's costs than by function.
#pragma once

#include "profile/costs/figures.hpp"
#include "proto/call_graph.hpp"

namespace counters::profile {

/// Adds the threads and processes of each side.
void add_threads(const Recording& recording, StackNamer& namer, const std::deque<Row>& rows,
                 v1::Profile& profile);

struct SourceLine {
  RowId function = 0;  ///< The innermost, which may be inlined.
  std::string file;
  std::uint32_t line = 0;
  SideCosts costs;
};

/// The own cost of each line of the wanted functions. Two sides are matched by function, line
/// number and the file's name without its folder.
std::vector<SourceLine> find_source_lines(const Recording& recording, StackNamer& namer,
                                          const std::deque<Row>& rows);

/// With `by_thread`, each stack starts with the name of its process and thread.
CallGraph make_call_graph(const Recording& recording, StackNamer& namer, RowTable& rows,
                          bool by_thread);

}  // namespace counters::profile
