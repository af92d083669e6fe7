// Puts the process in the state that the service needs, whatever state it inherited.
#pragma once

namespace counters {

/// Turns protobuf's logging off: a peer's malformed message should get a reply, not a log line.
void silence_protobuf();

/// Call it first in main.
void prepare_process();

}  // namespace counters
