#include "daemon/transport/socket.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "daemon/transport/locations.hpp"

namespace counters::service {
namespace {

sockaddr_un socket_address(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) {
    throw Failure(Failure::kInvalid,
                  "the socket path '{}' has {} bytes, where Linux takes 1 to {}; choose another "
                  "with --socket",
                  path, path.size(), sizeof address.sun_path - 1);
  }
  path.copy(address.sun_path, path.size());
  return address;
}

void remove_dead_socket(const std::filesystem::path& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return;
  if (!S_ISSOCK(status.st_mode)) {
    throw Failure(Failure::kInvalid, "{} exists and is no socket; choose another --socket",
                  path.string());
  }
  if (connect_to(path) || errno == EAGAIN) {
    throw Failure(Failure::kBusy,
                  "a daemon is already listening on {}; stop it, or choose another --socket",
                  path.string());
  }
  if (errno != ECONNREFUSED || unlink(path.c_str()) != 0) {
    throw Failure(Failure::kBusy, "cannot take over the socket {}: {}", path.string(),
                  errno_text());
  }
}

}  // namespace

Descriptor connect_to(const std::filesystem::path& path) {
  const sockaddr_un address = socket_address(path);
  Descriptor client(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  // Connecting blocks while the listener's backlog is full.
  timeval patience{.tv_sec = 10};
  setsockopt(client.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  if (connect(client.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    const int error = errno;
    client = Descriptor();
    errno = error;
    return client;
  }
  patience = {};
  setsockopt(client.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  return client;
}

uid_t peer_uid(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid == uid_t(-1)) {
    throw Failure(Failure::kInternal, "the peer has no identity; only Unix sockets are served");
  }
  return peer.uid;
}

SocketFile::SocketFile(std::filesystem::path path, mode_t mode) : path_(std::move(path)) {
  const sockaddr_un address = socket_address(path_);
  const std::filesystem::path directory = absolute(path_).parent_path();
  const int error = make_directories(directory, (mode & 0066) != 0 ? 0711 : 0700);
  // Between bind and listen, a second daemon would take this socket for a dead one.
  const Descriptor turn = lock_directory(directory);
  remove_dead_socket(path_);
  listener_ = Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  // Nobody can connect before listen, so the mode is in force from the first client on.
  if (bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      chmod(path_.c_str(), mode) != 0 || listen(listener_.get(), SOMAXCONN) != 0) {
    throw Failure(Failure::kInternal, "cannot listen on {}: {}", path_.string(),
                  errno_text(error != 0 ? error : errno));
  }
  file_ = Descriptor(open(path_.c_str(), O_PATH | O_CLOEXEC));
}

SocketFile::~SocketFile() {
  const Descriptor turn = lock_directory(absolute(path_).parent_path());
  struct stat own {};
  struct stat present {};
  if (fstat(file_.get(), &own) == 0 && lstat(path_.c_str(), &present) == 0 &&
      own.st_dev == present.st_dev && own.st_ino == present.st_ino) {
    unlink(path_.c_str());
  }
}

}  // namespace counters::service
