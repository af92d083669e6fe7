// Stores an import in short transactions, so that other writers get their turns in between. It is
// still all or nothing: no request sees any of it before the last one.
#pragma once

#include <functional>
#include <stop_token>

#include "daemon/store/store.hpp"

namespace counters::service {

/// `bytes` are a serialised RunSet. It waits for other writers until `stop`, and calls
/// `between_batches` now and then. Throws Failure, and then nothing has been added.
v1::Imported import_in_batches(Store& store, std::string_view bytes, User owner,
                               const std::stop_token& stop,
                               const std::function<void()>& between_batches);

}  // namespace counters::service
