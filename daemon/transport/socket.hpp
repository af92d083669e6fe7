// Unix sockets at a path.
#pragma once

#include <sys/types.h>

#include <filesystem>

#include "base/descriptor.hpp"

namespace counters::service {

/// An empty descriptor, with errno set, if nothing answers. Throws an INVALID Failure for a path
/// that is too long for a socket.
Descriptor connect_to(const std::filesystem::path& path);

/// The uid that the other end had when it connected or began to listen.
uid_t peer_uid(int socket);

/// A socket file that is removed with this object.
class SocketFile {
 public:
  /// Replaces a socket that nothing listens on. Throws Failure for a live one or another file.
  SocketFile(std::filesystem::path path, mode_t mode);
  SocketFile(const SocketFile&) = delete;
  ~SocketFile();

  Descriptor take_listener() { return std::move(listener_); }

 private:
  std::filesystem::path path_;
  Descriptor listener_;
  Descriptor file_;  ///< Keeps the inode's number from being reused.
};

}  // namespace counters::service
