#include "daemon/runs/run_watchers.hpp"

#include <utility>

namespace counters::service {

void answer_with_run(Connection& client, const v1::Run& run,
                     const std::optional<v1::Error>& store_error) {
  // Concatenated protobuf messages parse as one, which saves copying a large run into a Response.
  v1::Response rest;
  if (store_error) *rest.mutable_store_error() = *store_error;
  client.finish(wrap_run(run.SerializeAsString()) + rest.SerializeAsString());
}

void RunWatchers::add(Connection& client, Answer answer) {
  std::erase_if(watchers_, [](const Watcher& watcher) { return watcher.client.expired(); });
  watchers_.push_back({client.weak_from_this(), answer});
}

void RunWatchers::report(const v1::Progress& progress) {
  progress_ = progress;
  for (const Watcher& watcher : watchers_) {
    if (watcher.answer != Answer::kRun) continue;
    if_connected(watcher.client, [&](Connection& client) { client.report(progress); });
  }
}

void RunWatchers::answer_all(const v1::Run& run, const v1::RunSummary& summary,
                             const std::optional<v1::Error>& store_error) {
  v1::Response brief;
  *brief.mutable_summary() = summary;
  if (store_error) *brief.mutable_store_error() = *store_error;
  for (const Watcher& watcher : std::exchange(watchers_, {})) {
    if_connected(watcher.client, [&](Connection& client) {
      watcher.answer == Answer::kRun ? answer_with_run(client, run, store_error)
                                     : client.finish(brief);
    });
  }
}

void RunWatchers::fail_all(const v1::Error& error) {
  for (const Watcher& watcher : std::exchange(watchers_, {})) {
    if_connected(watcher.client, [&](Connection& client) { client.fail(error); });
  }
}

}  // namespace counters::service
