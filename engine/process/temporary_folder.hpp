#pragma once

#include "base/descriptor.hpp"
#include "engine/host/system_files.hpp"

namespace counters::engine {

/// With all its contents, as far as that is possible.
void remove_folder(const Path& folder);

/// A private folder in $TMPDIR. The destructor removes the folder and its contents. If the
/// process is killed first, the next TemporaryFolder of the same user does.
class TemporaryFolder {
 public:
  /// Throws Failure.
  TemporaryFolder();
  /// In `parent`, in place of $TMPDIR.
  explicit TemporaryFolder(const Path& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  /// Absolute.
  const Path& path() const { return path_; }

 private:
  Path path_;
  Descriptor lock_;  ///< Tells other processes that the folder is in use.
};

}  // namespace counters::engine
