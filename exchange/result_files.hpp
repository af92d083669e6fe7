// Files of results: other tools' and our own. docs/exchange.md describes each format.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "counters/v1/run.pb.h"

namespace counters::exchange {

inline constexpr std::size_t kLargestFileBytes = std::size_t{256} << 20;

using RunSink = std::function<void(v1::Run)>;

/// Gives `sink` the runs in a file of any format that is known, each as soon as it is read, so that
/// they need not all be in memory; `-` is standard input. Each passes check_foreign_run. Our own
/// come back as they were. Another tool's are DONE, have `spec.imported`, and an id that depends
/// only on their results. Throws an INVALID Failure that starts with `FILE:LINE:`, or with `FILE:`
/// where no line is to blame, perhaps after some runs.
void read_results(const std::string& path, const RunSink& sink);

/// Makes the text of a file from runs that come one at a time.
class RunWriter {
 public:
  virtual ~RunWriter() = default;
  virtual void write(v1::Run run) = 0;
  /// The whole text. The writer is then of no more use.
  virtual std::string finish() = 0;
};

/// JSON that read_results gives back without loss. Its `write` throws an INVALID Failure past
/// kLargestFileBytes, and an INTERNAL one for a run that is too damaged for JSON, which it skips.
std::unique_ptr<RunWriter> make_export_writer();
/// Go's benchmark format, with a line for each sample that was kept.
std::unique_ptr<RunWriter> make_go_writer();

}  // namespace counters::exchange
