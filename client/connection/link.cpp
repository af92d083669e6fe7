#include "client/connection/link.hpp"

#include <poll.h>
#include <unistd.h>

#include "client/connection/interruption.hpp"
#include "client/output/output.hpp"
#include "client/output/progress.hpp"
#include "client/output/relay.hpp"
#include "daemon/transport/locations.hpp"
#include "daemon/transport/socket.hpp"
#include "proto/errors.hpp"
#include "proto/runs.hpp"

namespace counters::client {
namespace {

std::optional<std::string> or_variable(const std::optional<std::string>& given, const char* name) {
  const char* value = getenv(name);
  if (given || value == nullptr || *value == '\0') return given;
  return value;
}

}  // namespace

std::filesystem::path own_folder(const Destination& destination, const char* name) {
  return std::filesystem::path(or_variable(destination.state_dir, "COUNTERS_STATE_DIR")
                                   .value_or(service::default_state_dir())) /
         name;
}

Link::Link(const Destination& destination) {
  const std::optional<std::string> socket = or_variable(destination.socket, "COUNTERS_SOCKET");
  const auto state_dir = or_variable(destination.state_dir, "COUNTERS_STATE_DIR");
  if (socket) {
    socket_ = service::connect_to(*socket);
    if (!socket_) {
      throw Failure(Failure::kStopped, "cannot reach countersd at {}: {}; {}", *socket,
                    errno_text(),
                    errno == EACCES ? "join the group that owns the socket"
                                    : "start it, or name no socket to work without a daemon");
    }
    socket_path_ = *socket;
    if (destination.state_dir) print_note("--state-dir has no effect, as a socket is named too");
  } else if (state_dir) {
    embed(*state_dir);
  } else if (!try_default_socket(service::user_socket()) &&
             !try_default_socket(service::kSystemSocket)) {
    embed(service::default_state_dir());
  }
}

bool Link::try_default_socket(const std::string& path) {
  if (access(path.c_str(), F_OK) != 0 && path != service::kSystemSocket) return false;
  socket_ = service::connect_to(path);
  if (socket_) {
    socket_path_ = path;
  } else if (errno != ENOENT && errno != ECONNREFUSED) {
    print_note(fmt::format("going on without the daemon at {}: {}{}", path, errno_text(),
                           errno == EACCES ? "; to use it, join the group counters" : ""));
  }
  return static_cast<bool>(socket_);
}

void Link::embed(const std::filesystem::path& state_dir) {
  auto [own, services] = socket_pair();
  embedded_.emplace(state_dir, std::move(services));
  socket_ = std::move(own);
}

// Waits only briefly for a response, so that the caller can show progress and notice Ctrl-C.
std::optional<v1::Response> Link::receive() {
  constexpr int kMomentMs = 250;
  if (std::optional<v1::Response> response = responses_.next()) return response;
  pollfd readable{socket_.get(), POLLIN};
  if (poll(&readable, 1, kMomentMs) <= 0) return std::nullopt;
  const std::string bytes = receive_some(socket_.get());
  if (bytes.empty()) {
    throw Failure(Failure::kStopped, "the service ended before it answered{}",
                  accepted_id_ ? fmt::format("; once it is back, see counterctl wait {}",
                                             short_id(*accepted_id_))
                               : "");
  }
  responses_.feed(bytes);
  return responses_.next();
}

void Link::send(const std::string& frames) {
  const std::lock_guard lock(sending_);
  send_all(socket_.get(), frames);
}

v1::Response Link::ask(const v1::Request& request, Executing* executing) {
  send(frame(request));
  ProgressDisplay display;
  for (bool is_abandoned = false, is_executing = false;; display.refresh()) {
    // A run that was interrupted elsewhere is still to be stored.
    if (was_interrupted() && !request.has_import_runs() && !std::exchange(is_abandoned, true)) {
      v1::Request abandon;
      abandon.mutable_abandon();
      send(frame(abandon));
    }
    std::optional<v1::Response> response = receive();
    if (is_executing) display.set(executing->progress());
    if (!response) continue;
    if (response->has_error()) throw to_failure(response->error());
    if (response->has_accepted() && relay()) {
      remote::Report report;
      *report.mutable_accepted() = response->accepted();
      relay()->send(report);
    }
    if (response->has_progress()) {
      // While the run waits for more cores or for the store, show the service's progress in place
      // of the local execution's.
      is_executing = is_executing && response->progress().state() == v1::RUNNING;
      if (!is_executing) display.set(response->progress());
    } else if (response->has_accepted() && !request.submit().detach()) {
      accepted_id_ = response->accepted().id();
    } else if (executing != nullptr && response->has_lease()) {
      display.set(std::nullopt);
      executing->start(response->lease());
      is_executing = true;
    } else if (executing != nullptr && response->has_stop()) {
      executing->stop();
    } else {
      return std::move(*response);
    }
  }
}

v1::Response Link::ask_stored(const v1::Request& request) {
  try {
    return ask(request);
  } catch (const Failure& failure) {
    if (failure.code() != Failure::kNotFound) throw;
    v1::Request status;
    status.mutable_status();
    const std::optional<std::string> other = other_store();
    throw Failure(Failure::kNotFound, "{} (the store in use is {}{})", failure.what(),
                  ask(status).status().store(), other ? "; " + *other : "");
  }
}

std::optional<std::string> Link::other_store() const {
  if (socket_path_ == service::kSystemSocket) {
    const std::filesystem::path own = service::default_state_dir();
    if (access(service::store_path(own).c_str(), F_OK) != 0) return std::nullopt;
    return fmt::format("you also have a store of your own: --state-dir {}", own.string());
  }
  if (access(service::kSystemSocket, W_OK) != 0) return std::nullopt;
  return fmt::format("the system daemon has another store: --socket {}", service::kSystemSocket);
}

}  // namespace counters::client
