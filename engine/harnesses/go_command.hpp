// Compiles the test binaries that `go test` would execute.
#pragma once

#include "engine/harnesses/harness.hpp"

namespace counters::engine {

/// Whether the program is `go`, with the subcommand `test`.
bool is_go_test_command(const Launch& command);
/// One program for each package that has tests, in its folder and with the command's test flags.
/// Throws Failure if a package does not compile.
std::vector<TestProgram> compile_go_tests(const Launch& command, const HarnessTools& tools);

}  // namespace counters::engine
