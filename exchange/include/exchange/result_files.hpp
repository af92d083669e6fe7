// Files of results: other tools' and our own. docs/exchange.md describes each format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::exchange {

inline constexpr std::size_t kLargestFileBytes = std::size_t{256} << 20;

/// The runs in a file of any format that is known; `-` is standard input. Each passes
/// check_foreign_run. Our own come back as they were. Another tool's are DONE, have
/// `spec.imported`, and an id that depends only on their results. Throws an INVALID Failure that
/// starts with `FILE:LINE:`, or with `FILE:` where no line is to blame.
std::vector<v1::Run> read_results(const std::string& path);

/// JSON that read_results gives back without loss.
std::string to_export(const v1::RunSet& runs);
/// Go's benchmark format, with a line for each sample that was kept.
std::string to_go_format(const v1::RunSet& runs);

}  // namespace counters::exchange
