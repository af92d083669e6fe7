// Our own JSON. Its readers are in readers.hpp.
#pragma once

#include "exchange/run_streams.hpp"

namespace counters::exchange {

/// A writer of JSON that read_results reads back without loss. Its write() throws an INVALID
/// Failure if the output would exceed kLargestFileBytes. For a run too damaged to convert to JSON,
/// it throws an INTERNAL Failure and leaves the run out.
std::unique_ptr<RunWriter> make_export_writer();

}  // namespace counters::exchange
