// Our own JSON. Its readers are in readers.hpp.
#pragma once

#include "exchange/run_streams.hpp"

namespace counters::exchange {

/// JSON that read_results gives back without loss. Its `write` throws an INVALID Failure past
/// kLargestFileBytes, and an INTERNAL one for a run that is too damaged for JSON, which it skips.
std::unique_ptr<RunWriter> make_export_writer();

}  // namespace counters::exchange
