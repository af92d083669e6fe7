// What was set differently for two results of one case.
#pragma once

#include <map>
#include <string>

#include "counters/v1/history.pb.h"

namespace counters::analysis {

/// By the parameter's name, a phrase such as `--input: small, then big`. The command itself and its
/// cores are left out, and so is what one of the two runs could not have recorded.
std::map<std::string, std::string> parameter_differences(const v1::CaseSummary& first,
                                                         const v1::CaseSummary& second);

/// Whether nothing that the runs record tells their programs and inputs apart. An interpreter's
/// modules, or what a script starts, may still differ.
bool seems_same_program(const v1::CaseSummary& first, const v1::CaseSummary& second);

/// The same, for a program whose code the record covers. Only the machine can then have changed.
bool is_same_program(const v1::CaseSummary& first, const v1::CaseSummary& second);

}  // namespace counters::analysis
