// Runs as text that benchstat reads.
#pragma once

#include "exchange/run_streams.hpp"

namespace counters::exchange {

/// Go's benchmark format, with a line for each sample that was kept.
std::unique_ptr<RunWriter> make_go_writer();

}  // namespace counters::exchange
