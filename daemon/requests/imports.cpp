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

void Imports::store(Connection& client, std::list<Import>::iterator entry) {
  auto [service_end, thread_end] = socket_pair();
  entry->thread_done.emplace(context_.loop, std::move(service_end));
  entry->thread =
      std::jthread([entry, done = std::move(thread_end), directory = context_.options.state_dir,
                    service = gettid()](const std::stop_token& stop) mutable {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, nullptr);
        try {
          Store store(directory);
          // Copy the service thread's affinity, to keep off cores that are leased meanwhile.
          *entry->answer.mutable_imported() =
              import_in_batches(store, entry->bytes, entry->user, stop,
                                [&] { engine::move_thread(engine::thread_cpus(service)); });
        } catch (const std::exception& exception) {
          *entry->answer.mutable_error() = to_error(exception);
        }
        done = Descriptor();
      });
  entry->thread_done->when_readable([this, entry, asker = client.weak_from_this()] {
    entry->thread.join();
    if_connected(asker, [&](Connection& waiting) {
      by_client_.erase(&waiting);
      entry->answer.has_error() ? waiting.fail(entry->answer.error())
                                : waiting.finish(entry->answer);
    });
    imports_.erase(entry);
    malloc_trim(0);
  });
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
