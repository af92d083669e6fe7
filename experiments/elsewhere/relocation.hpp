// Adapts a spec to files that have been copied to another folder.
#pragma once

#include "counters/v1/spec.pb.h"

namespace counters::experiments {

/// The commands of the spec, or of each benchmark of its suite.
std::vector<v1::RunSpec*> benchmarks_of(v1::RunSpec& spec);

/// Gives the cases of commands in `folder` the keys that they would have in `usual`, so that their
/// history does not depend on where a copy lay. Throws an INVALID Failure for a bad spec.
void keep_keys(v1::RunSpec& spec, const std::string& folder, const std::string& usual);

/// Replaces the folder `from` in the paths and arguments of all commands.
void relocate(v1::RunSpec& spec, const std::string& from, const std::string& to);

}  // namespace counters::experiments
