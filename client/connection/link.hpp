// The connection to the service, which is either a daemon or embedded in this process.
#pragma once

#include <mutex>
#include <optional>

#include "client/arguments.hpp"
#include "daemon/embedded.hpp"
#include "proto/framing.hpp"

namespace counters::client {

/// The callbacks through which the service tells a client to start and stop executing its own run.
class Executing {
 public:
  virtual ~Executing() = default;
  /// Called with the first lease, and again with each further lease that the execution asks for.
  virtual void start(const v1::Lease& lease) = 0;
  virtual void stop() = 0;
  /// Empty if nothing is to be shown.
  virtual std::optional<v1::Progress> progress() const = 0;
};

/// For files that counterctl itself keeps. It is beside the store if the user has named one; a
/// daemon's is not the user's to write to.
std::filesystem::path own_folder(const Destination& destination, const char* name);

class Link {
 public:
  /// Throws Failure if the user named a socket and no daemon answers on it.
  explicit Link(const Destination& destination);

  /// Sends `request`, shows progress until the final response arrives, and returns that response.
  /// Throws Failure if the service reports an error. After an interruption it tells the service to
  /// abandon the request, and still waits for the final response.
  v1::Response ask(const v1::Request& request, Executing* executing = nullptr);
  /// Like ask(), but a NOT_FOUND error also names the store that was searched, because the run may
  /// be in another store.
  v1::Response ask_stored(const v1::Request& request);
  auto asker() {
    return [this](const v1::Request& request) { return ask(request); };
  }
  /// Thread-safe. Reports no error: if the service has gone, ask() fails while it waits for the
  /// response.
  void send(const std::string& frames);
  int socket() const { return socket_.get(); }

  /// A hint that names another store in which the user may have runs. Empty if there is none.
  std::optional<std::string> other_store() const;

 private:
  bool try_default_socket(const std::string& path);
  void embed(const std::filesystem::path& state_dir);
  std::optional<v1::Response> receive();

  std::optional<service::EmbeddedService> embedded_;
  /// Declared after `embedded_` so that it is closed first, which makes the embedded service end.
  Descriptor socket_;
  std::string socket_path_;
  std::mutex sending_;
  ResponseReader responses_;
  std::optional<std::string> accepted_id_;
};

}  // namespace counters::client
