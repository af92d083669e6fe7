#pragma once

#include "base/text.hpp"
#include "counters/v1/profile.pb.h"
#include "proto/runs.hpp"

namespace counters::profile {

/// Unless the profile has it already.
inline void warn(v1::Profile& profile, const char* code, const std::string& message) {
  const std::string text = printable(message);
  for (const v1::Warning& known : profile.warnings()) {
    if (known.message() == text) return;
  }
  add_warning(profile, code, text);
}

}  // namespace counters::profile
