#include "imports.hpp"

#include <algorithm>

#include "job.hpp"
#include "proto/failure.hpp"
#include "proto/foreign_runs.hpp"

namespace counters::service {

void Imports::take(Connection& client, const v1::Part& piece) {
  // Taken out first, so that a refusal drops it.
  std::string bytes = std::exchange(pending_[&client], {}) += piece.data();
  std::size_t total = bytes.size();
  for (const auto& [other, held] : pending_)
    total += other->user() == client.user() ? held.size() : 0;
  if (total > kMaxResultBytes) {
    throw Failure(v1::Error::INVALID,
                  "your imports are past the limit of {}; import less at a time",
                  format_size(kMaxResultBytes));
  }
  v1::Response response;
  response.mutable_imported();
  if (piece.last()) {
    v1::RunSet set;
    if (!set.ParseFromString(bytes)) {
      throw Failure(v1::Error::INVALID, "the pieces of an import make no counters.v1.RunSet");
    }
    std::ranges::for_each(set.runs(), check_foreign_run);
    *response.mutable_imported() = context_.store.add_new(std::move(set), client.user());
  } else {
    pending_[&client] = std::move(bytes);
  }
  client.finish(response);
}

}  // namespace counters::service
