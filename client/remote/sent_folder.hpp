// On the host of --on: a private working folder, made of copies of the files that the client sends.
// The files are also kept by their digests, so that none is sent twice.
#pragma once

#include <fstream>
#include <set>

#include "base/descriptor.hpp"
#include "counters/remote/remote.pb.h"
#include "engine/host/system_files.hpp"

namespace counters::client {

/// Each function throws Failure.
class SentFolder {
 public:
  /// Clears what is old.
  SentFolder();
  SentFolder(const SentFolder&) = delete;
  ~SentFolder();

  const engine::Path& path() const { return path_; }
  /// For a detached run: the folder then stays until it is old.
  void keep() { is_kept_ = true; }

  /// The digests of the files that are missing here. They are expected from then on.
  std::vector<std::string> expect(const remote::Manifest& manifest);
  bool is_complete() const { return expected_.empty(); }
  void take(const remote::Order::Piece& piece);
  void unpack(const remote::Manifest& manifest) const;

 private:
  engine::Path files_, path_;
  Descriptor lock_;  ///< Tells other processes that the folder is in use.
  std::set<std::string> expected_;
  std::ofstream draft_;
  bool is_kept_ = false;
};

}  // namespace counters::client
