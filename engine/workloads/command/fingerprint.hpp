// What lets two runs be known for runs of the very same program, without storing any of it.
#pragma once

#include "engine/process/launcher.hpp"

namespace counters::engine {

struct Fingerprint {
  std::string digest;
  bool is_own_executable = false;  ///< As in v1::Conditions.
};

/// Of the executable, the arguments, the files that they name, the input, and what `side` sets. For
/// the project's own executable, also of its shared libraries.
Fingerprint fingerprint_of(const Launch& launch, const v1::Command& side);

/// Tells values of a variable apart on this machine. It depends on a key that is never stored, so
/// that whoever gets an export cannot test guesses against it.
std::string digest_of_variable(const std::string& value);

}  // namespace counters::engine
