// What a program that hosts the service needs of its process, whatever it inherited.
#pragma once

namespace counters {

/// A peer's bad bytes are to get an answer, not a log line.
void silence_protobuf();

/// Call it first in main.
void prepare_process();

}  // namespace counters
