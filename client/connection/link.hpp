// The connection to the service: a daemon's, or one that this process hosts.
#pragma once

#include <mutex>
#include <optional>

#include "client/arguments.hpp"
#include "daemon/embedded.hpp"
#include "proto/framing.hpp"

namespace counters::client {

/// What a client does when the service has it execute its own run.
class Executing {
 public:
  virtual ~Executing() = default;
  /// Called again with each further lease that the execution asks for.
  virtual void start(const v1::Lease& lease) = 0;
  virtual void stop() = 0;
  /// Empty if nothing is to be shown.
  virtual std::optional<v1::Progress> progress() const = 0;
};

class Link {
 public:
  /// Throws Failure if a socket that was named does not answer.
  explicit Link(const Destination& destination);

  /// Shows progress until the last answer, and returns that. Throws Failure for an error. After an
  /// interruption it abandons the request, and still waits for the answer.
  v1::Response ask(const v1::Request& request, Executing* executing = nullptr);
  /// What is not found may be in another store, so the error says which one was searched.
  v1::Response ask_stored(const v1::Request& request);
  auto asker() {
    return [this](const v1::Request& request) { return ask(request); };
  }
  /// Thread-safe. A service that has gone shows in the answer.
  void send(const std::string& frames);
  int socket() const { return socket_.get(); }

  /// A sentence on where else the user may have runs, if anywhere.
  std::optional<std::string> other_store() const;

 private:
  bool try_default_socket(const std::string& path);
  void embed(const std::filesystem::path& state_dir);
  std::optional<v1::Response> receive();

  std::optional<service::EmbeddedService> embedded_;
  Descriptor socket_;  ///< After the service, which ends when this is closed.
  std::string socket_path_;
  std::mutex sending_;
  ResponseReader responses_;
  std::optional<std::string> accepted_id_;
};

}  // namespace counters::client
