// Tells apart the configurations that share a case's key, such as a suite's --set values.
#pragma once

#include <map>
#include <set>
#include <string>

#include "counters/v1/history.pb.h"

namespace counters::analysis {

using Configuration = std::map<std::string, std::string>;

/// The parameters whose few values take turns. One that moves on for good, like a compiler's
/// version or a job's folder, is part of the case's history instead.
std::set<std::string> alternating_parameters(const v1::CaseSummaries& history);

Configuration configuration_of(const google::protobuf::Map<std::string, std::string>& parameters,
                               const std::set<std::string>& alternating);

}  // namespace counters::analysis
