// The clients that wait for one run to end. Sends them its progress and their last answer.
#pragma once

#include <optional>
#include <vector>

#include "daemon/transport/connection.hpp"

namespace counters::service {

/// What a client gets when the run ends. Only clients that wait for the whole run get progress.
enum class Answer { kRun, kSummary };

/// Ends the client's request with `run`. `store_error` says why the run is not on disk.
void answer_with_run(Connection& client, const v1::Run& run,
                     const std::optional<v1::Error>& store_error);

class RunWatchers {
 public:
  void add(Connection& client, Answer answer);

  /// The latest progress, for clients that start to watch later.
  const std::optional<v1::Progress>& progress() const { return progress_; }
  /// Records the progress without sending it.
  void set_progress(const v1::Progress& progress) { progress_ = progress; }
  /// Records the progress and sends it.
  void report(const v1::Progress& progress);

  /// Both end every watcher's request, and forget the watchers.
  void answer_all(const v1::Run& run, const v1::RunSummary& summary,
                  const std::optional<v1::Error>& store_error);
  void fail_all(const v1::Error& error);

 private:
  struct Watcher {
    std::weak_ptr<Connection> client;
    Answer answer;
  };

  std::vector<Watcher> watchers_;
  std::optional<v1::Progress> progress_;
};

}  // namespace counters::service
