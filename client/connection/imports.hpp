// Stores runs that the service did not hold itself.
#pragma once

#include <deque>

#include "client/connection/link.hpp"

namespace counters::client {

/// A serialised RunSet, in pieces that each fit in a request. Serialised runs take several times
/// less memory than parsed ones.
using Pieces = std::deque<std::string>;

void append_run(v1::Run run, Pieces& pieces);
/// Stores all the runs or none. Throws Failure.
v1::Imported send_imports(Pieces pieces, Link& link);

/// The response that the service would have given for `run`: if it is not stored, with the reason.
v1::Response store_run(v1::Run run, Link& link);

}  // namespace counters::client
