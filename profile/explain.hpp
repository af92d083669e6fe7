// From costs by address to costs by function. It reads the files that the commands executed.
#pragma once

#include "profile/options.hpp"
#include "profile/recording/recording.hpp"

namespace counters::profile {

v1::Profile explain(const Recording& recording, const Options& options);

}  // namespace counters::profile
