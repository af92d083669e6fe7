// The translator's own operator new. The C library's malloc needs thread-local storage and moves
// the break, and both belong to the program. Allocate and free only under the process's lock.
#pragma once

#include "translator/ledger.hpp"

namespace counters::translator {

/// Where to say so if memory runs out. The process is then killed.
void report_exhaustion_to(Ledger& ledger);

}  // namespace counters::translator
