// Tells which harness a command is, from its words and its program's file. Nothing is executed, so
// listing the benchmarks may still show that it is none.
#pragma once

#include <memory>

#include "engine/harnesses/harness.hpp"

namespace counters::engine {

/// NO_HARNESS for an ordinary command, and for a harness that is told to do something else, such as
/// to list its benchmarks or to run its tests.
v1::Harness recognise_harness(const Launch& command);

/// Whether one of the commands is recognised, or a harness is asked for.
bool may_be_harness(const v1::CommandSpec& spec, const CommandSetting& setting);

/// `kind` is one that recognise_harness returns, other than NO_HARNESS.
std::unique_ptr<Harness> make_harness(v1::Harness kind, const Launch& command,
                                      const HarnessTools& tools);

}  // namespace counters::engine
