// Compiles the programs that `cargo bench` would execute.
#pragma once

#include "engine/harnesses/harness.hpp"

namespace counters::engine {

bool is_cargo_bench_command(const Launch& command);
/// Empty unless one uses criterion. Each is in its package's folder and with the arguments that
/// cargo would pass on. Throws Failure if they do not compile.
std::vector<TestProgram> compile_criterion_benches(const Launch& command,
                                                   const HarnessTools& tools);

}  // namespace counters::engine
