// From costs by address to costs by function, call path, line and thread.
#pragma once

#include "profile/options.hpp"
#include "profile/recording/recording.hpp"
#include "proto/call_graph.hpp"

namespace counters::profile {

struct Explanation {
  v1::Profile profile;
  CallGraph graph;  ///< Empty unless the options need it.
};

Explanation explain(const Recording& recording, const Options& options);

}  // namespace counters::profile
