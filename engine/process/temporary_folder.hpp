#pragma once

#include "engine/host/system_files.hpp"

namespace counters::engine {

/// A private folder in $TMPDIR. The destructor removes the folder and its contents.
class TemporaryFolder {
 public:
  /// Throws Failure.
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  /// Absolute.
  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace counters::engine
