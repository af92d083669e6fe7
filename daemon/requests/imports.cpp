#include "daemon/requests/imports.hpp"

#include <malloc.h>
#include <unistd.h>

#include <csignal>

#include "daemon/jobs/job.hpp"
#include "daemon/store/import_batches.hpp"
#include "engine/host/affinity.hpp"
#include "proto/errors.hpp"

namespace counters::service {

void Imports::take(Connection& client, const v1::Part& piece) {
  const auto [entry, is_new] = by_client_.try_emplace(&client);
  if (is_new) entry->second = imports_.emplace(imports_.end());
  const auto import = entry->second;
  import->user = client.user();
  std::size_t total = piece.data().size();
  for (const Import& each : imports_) total += each.user == client.user() ? each.bytes.size() : 0;
  try {
    if (total > kMaxResultBytes) {
      throw Failure(Failure::kInvalid,
                    "your imports are past the limit of {}; import less at a time",
                    format_size(kMaxResultBytes));
    }
    import->bytes += piece.data();
    if (piece.last()) return store(client, import);
  } catch (const std::exception&) {
    forget(client);
    throw;
  }
  v1::Response response;
  response.mutable_imported();
  client.finish(response);
}

void Imports::store(Connection& client, std::list<Import>::iterator import) {
  auto [own, threads] = socket_pair();
  import->end.emplace(context_.loop, std::move(own));
  import->thread = std::jthread([import, end = std::move(threads), directory = context_.options.state_dir,
                                 service = gettid()](const std::stop_token& stop) mutable {
    sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  try {
    Store store(directory);
    // Like the service's thread, it keeps off the cores that runs are given meanwhile.
    *import->answer.mutable_imported() =
        import_in_batches(store, import->bytes, import->user, stop,
                          [&] { engine::move_thread(engine::thread_cpus(service)); });
  } catch (const std::exception& exception) {
    *import->answer.mutable_error() = to_error(exception);
  }
  end = Descriptor();
});
  import->end->when_readable([this, import, asker = client.weak_from_this()] {
    import->thread.join();
  if_connected(asker, [&](Connection& waiting) {
    by_client_.erase(&waiting);
    import->answer.has_error() ? waiting.fail(import->answer.error())
                               : waiting.finish(import->answer);
  });
  imports_.erase(import);
  malloc_trim(0);
  }  // namespace counters::service
);
}

void Imports::forget(const Connection& client) {
  const auto entry = by_client_.extract(&client);
  if (!entry) return;
  if (entry.mapped()->thread.joinable()) {
    entry.mapped()->thread.request_stop();
  } else {
    imports_.erase(entry.mapped());
  }
}

}  // namespace counters::service
