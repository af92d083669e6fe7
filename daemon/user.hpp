// Whom a connection, a run or a place in the queue belongs to.
#pragma once

#include <cstdint>

namespace counters::service {

using User = std::uint32_t;  ///< A uid.

}  // namespace counters::service
