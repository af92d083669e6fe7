// From costs by address to costs by function. It reads the files that the commands executed.
#pragma once

#include "profile/recording.hpp"

namespace counters::profile {

struct Options {
  bool shows_assembly = false;
  bool lists_instances = false;
  std::size_t limit = 20;
  std::string function;  ///< Only those with this in their name.
};

v1::Profile explain(const Recording& recording, const Options& options);

}  // namespace counters::profile
