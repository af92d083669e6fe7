// A run's folder on the file system that the nodes share. It holds plain files alone, each of which
// appears whole or not at all.
//
//   job, tasks/N       what the run is, and what task N is to do
//   task.sh, bin, ...  the programs that the nodes execute
//   files, work        the list of the files of --send or --revisions, and those files
//   work-N             task N's copy of them, if benchmarks write files
//   started/N          unit N has been started
//   results/N, logs/N  the run of unit N, and what task N printed
//   attempts/N         one for each time that tasks were submitted
//   cancelled
#pragma once

#include <google/protobuf/message_lite.h>

#include <set>

#include "base/descriptor.hpp"
#include "engine/host/system_files.hpp"

namespace counters::client {

/// The argument with which task.sh starts counterctl.
inline constexpr char kNodeTaskWord[] = "--execute-slurm-task";

/// Each function throws Failure if a file cannot be read or written.
class JobFolder {
 public:
  /// With the programs in it. Clears the folders of jobs that are old.
  static JobFolder create(const std::string& run_id);
  explicit JobFolder(engine::Path path) : path_(std::move(path)) {}

  const engine::Path& path() const { return path_; }
  bool has(const std::string& name) const;
  /// Of two that write one file, the first wins.
  void write(const std::string& name, const std::string& bytes) const;
  void read(const std::string& name, google::protobuf::MessageLite& message) const;
  /// The numbers of the files in `part`.
  std::set<std::uint32_t> numbers_in(const char* part) const;
  /// Empty if the task left no log.
  std::optional<std::string> last_line_of_log(int task) const;

  /// Only one client follows a job. Empty while another one does.
  Descriptor try_lock() const;

 private:
  engine::Path path_;
};

}  // namespace counters::client
