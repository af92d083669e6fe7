// The harnesses that are known. Each function takes the user's command, and executes nothing.
#pragma once

#include <memory>

#include "engine/harnesses/harness.hpp"

namespace counters::engine {

using MakeHarness = std::unique_ptr<Harness>(const Launch& command, const HarnessTools& tools);
MakeHarness make_google_benchmark, make_go_test, make_criterion, make_pytest;

/// Whether `output` is the table of Google Benchmark, whose figures are too coarse to judge by.
bool is_google_table(const std::string& output);
/// Whether `output` has results, or is the table of a harness that can be told to give them. If it
/// has results that cannot be read, `damage` gets the reason.
bool has_printed_results(const std::string& output, std::optional<std::string>* damage = nullptr);
/// Whether all commands are given one file that holds results, as two builds of jq may be. What
/// they print is then no measurement of theirs.
bool share_result_file(const v1::CommandSpec& spec);
/// For a command that is no known harness. Null unless has_printed_results(output).
std::unique_ptr<Harness> harness_by_output(const Launch& command, const std::string& output,
                                           const HarnessTools& tools);

}  // namespace counters::engine
