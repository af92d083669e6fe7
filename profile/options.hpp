// What the user wants a profile to show.
#pragma once

#include <string>

namespace counters::profile {

struct Options {
  bool shows_assembly = false;
  bool lists_instances = false;
  bool shows_callers = false, shows_lines = false, shows_threads = false;
  bool sorts_by_inclusive = false;
  bool needs_graph = false;
  std::size_t limit = 20;
  std::string function;  ///< Only those with this in their name.
};

}  // namespace counters::profile
