// Stores an import in short transactions, so that other writers get their turns in between. It is
// still all or nothing: no request sees any of its runs before the last transaction.
#pragma once

#include <functional>
#include <stop_token>

#include "daemon/store/store.hpp"

namespace counters::service {

/// `bytes` are a serialised RunSet. Waits for other writers until `stop` is requested, and calls
/// `between_batches` after each transaction. If it throws Failure, nothing has been added.
v1::Imported import_in_batches(Store& store, std::string_view bytes, User owner,
                               const std::stop_token& stop,
                               const std::function<void()>& between_batches);

}  // namespace counters::service
