// What one host reports of a task. It is checked like any file that a user hands in.
#pragma once

#include <mutex>

#include "client/arguments.hpp"
#include "client/output/progress.hpp"

namespace counters::client {

/// Thread-safe. With several hosts, shows the progress of the one that is furthest behind.
class HostProgress {
 public:
  explicit HostProgress(std::size_t hosts) : latest_(hosts) {}

  void set(std::size_t index, const std::string& host, v1::Progress progress);
  void refresh();
  /// Calls `print` while no progress is on the screen, and no other host prints.
  void print(const std::function<void()>& print);

 private:
  std::mutex mutex_;
  ProgressDisplay display_;
  std::vector<std::optional<v1::Progress>> latest_;
};

class HostAnswers {
 public:
  /// `arguments` and `progress` must outlive this. With several hosts, the output is kept for
  /// later.
  HostAnswers(std::size_t index, const Arguments& arguments, HostProgress& progress);

  /// Throws Failure for a report that is not acceptable.
  void take(remote::Report& report);

  const std::string host;
  std::string output;
  std::optional<std::string> accepted_id;
  std::optional<remote::Report::Ended> ended;  ///< Its run has not been checked yet.

 private:
  void take_text(const std::string& text, bool is_output);
  void take_message(const remote::Report::Message& message) const;
  void take_file(const remote::Report::File& file);
  void take_accepted(const v1::RunSummary& accepted);

  std::size_t index_;
  const Arguments& arguments_;
  HostProgress& progress_;
  bool is_alone_;
  std::vector<std::string> expected_files_;
};

}  // namespace counters::client
