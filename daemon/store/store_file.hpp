// The store as a file: creating it, checking its format, and knowing which processes hold its runs.
// docs/store.md describes the format.
#pragma once

#include <optional>

#include "base/descriptor.hpp"
#include "counters/v1/run.pb.h"
#include "daemon/store/database.hpp"

namespace counters::service {

inline constexpr std::int64_t kStoreFormat = 2;

class StoreFile {
 public:
  /// Opens nothing yet, so that a service without a usable store can still measure.
  explicit StoreFile(std::filesystem::path directory);

  /// Each call tries again what failed before. Both throw a STORE Failure.
  Database& writable();
  /// The writable database if there is one, else a snapshot that lasts until the next call. It
  /// creates nothing.
  Database& readable();
  bool exists() const;

  /// The random number that marks the runs which this process holds.
  std::int64_t holder() const { return holder_; }
  /// Whether the process with that mark still lives. Requires an open database.
  bool is_alive(std::int64_t holder) const;

 private:
  void open_directory();

  std::filesystem::path directory_, file_;
  std::int64_t holder_;
  Descriptor lock_;
  std::optional<Database> database_, snapshot_;
};

}  // namespace counters::service
