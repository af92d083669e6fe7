#include "daemon/service.hpp"

#include <sys/socket.h>

#include <set>

#include "daemon/requests/imports.hpp"
#include "daemon/requests/inspections.hpp"
#include "daemon/requests/status.hpp"
#include "daemon/runs/leases.hpp"
#include "daemon/runs/runs.hpp"
#include "daemon/transport/socket.hpp"
#include "proto/errors.hpp"

namespace counters::service {
namespace {

/// Ignoring a newer client's option would measure something other than what was asked.
void refuse_unknown_fields(const v1::Request& request) {
  v1::Request known = request;
  known.DiscardUnknownFields();
  if (known.ByteSizeLong() == request.ByteSizeLong() &&
      request.request_case() != v1::Request::REQUEST_NOT_SET) {
    return;
  }
  throw Failure(Failure::kInvalid,
                "the request is empty, or has fields that version " COUNTERS_VERSION
                " of the service does not know; upgrade and restart countersd");
}

}  // namespace

class Service::Impl {
 public:
  explicit Impl(Options options) : context(std::move(options)) {}

  void accept_next() {
    listener->when_readable([this] {
      Descriptor socket(accept4(listener->descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
      if (!socket && errno != EAGAIN) {
        // Out of descriptors, the listener would stay readable and the loop would spin.
        return accept_pause.start(std::chrono::milliseconds(100), [this] { accept_next(); });
      }
      accept_next();
      if (!socket) return;
      const User user = peer_uid(socket.get());
      serve(std::move(socket), user);
    });
  }

  void serve(Descriptor socket, User user) {
    const Limits& limits = context.options.limits;
    Clients& own = clients[user];
    if (own.size() >= limits.connections_per_user) {
      v1::Response refusal;
      *refusal.mutable_error() = to_error(Failure(
          Failure::kBusy, "you have {} connections, which is the limit; close some", own.size()));
      send_all(socket.get(), frame(refusal));  // A new socket has room, so this does not block.
      return;
    }
    own.insert(std::make_shared<Connection>(
        context.loop, std::move(socket), user, limits.stall,
        Connection::Handlers{
            [this](Connection& client, const v1::Request& request) { route(client, request); },
            [this](Connection& client) { forget(client); }}));
  }

  void forget(Connection& client) {
    leases.forget(client);
    imports.forget(client);
    const User user = client.user();
    clients.at(user).erase(client.shared_from_this());
    if (clients.at(user).empty()) clients.erase(user);
    if (clients.empty() && !listener) context.loop.stop();
  }

  void check_unsent_bytes(User user) const {
    std::size_t unsent = 0;
    for (const auto& client : clients.at(user)) unsent += client->unsent_bytes();
    if (unsent <= context.options.limits.unsent_bytes_per_user) return;
    throw Failure(Failure::kBusy,
                  "your other connections have {} of answers unread; read them first",
                  approximate_size(static_cast<double>(unsent)));
  }

  v1::Response look_up(const v1::Request& request, User user) {
    v1::Response response;
    if (request.has_history()) {
      *response.mutable_history() = context.store.history(request.history(), user);
    } else if (request.has_labelled()) {
      *response.mutable_selection() = context.store.labelled(request.labelled(), user);
    } else {
      *response.mutable_status() = read_status(context, runs, user);
    }
    return response;
  }

  void route(Connection& client, const v1::Request& request) {
    refuse_unknown_fields(request);
    if (request.has_release()) return leases.release(client);
    check_unsent_bytes(client.user());
    if (request.has_submit()) return runs.submit(client, request.submit());
    if (request.has_get()) return runs.get(client, request.get().name());
    if (request.has_wait()) return runs.wait(client, request.wait().name());
    if (request.has_cancel()) return runs.cancel(client, request.cancel().name());
    if (request.has_remove()) return runs.remove(client, request.remove().name());
    if (request.has_list()) return runs.list(client, request.list());
    if (request.has_lease()) return leases.request(client, request.lease());
    if (request.has_import_runs()) return imports.take(client, request.import_runs());
    if (!request.has_events() && !request.has_doctor() && !request.has_verify()) {
      return client.finish(look_up(request, client.user()));
    }
    worker::Job job;
    if (request.has_events()) *job.mutable_events() = request.events();
    if (request.has_doctor()) job.mutable_doctor();
    if (request.has_verify()) job.mutable_verify();
    inspections.request(client, std::move(job));
  }

  void repeat(Nanoseconds interval, const Callback& tick) {
    ticker.start(interval, [this, interval, tick] {
      repeat(interval, tick);
      tick();
    });
  }

  using Clients = std::set<std::shared_ptr<Connection>>;

  Context context;
  std::map<User, Clients> clients;
  Runs runs{context};
  Leases leases{context};
  Imports imports{context};
  Inspections inspections{context};
  std::optional<Watch> listener;
  Timer accept_pause{context.loop}, ticker{context.loop}, shutdown_grace{context.loop};
};

Service::Service(Options options) : impl_(std::make_unique<Impl>(std::move(options))) {
  Context& context = impl_->context;
  if (context.options.embedded) return;
  context.store.check_readable();
  if (const auto error = context.store.find_write_error()) context.log_error(error->message());
  impl_->runs.recover();
}

Service::~Service() = default;

void Service::listen(Descriptor listener) {
  impl_->listener.emplace(impl_->context.loop, std::move(listener));
  impl_->accept_next();
}

void Service::serve(Descriptor socket, User user) { impl_->serve(std::move(socket), user); }

void Service::stop_on_signals(const std::vector<int>& signals) {
  impl_->context.loop.on_signal(signals, [this] { impl_->context.loop.stop(); });
}

void Service::every(Nanoseconds interval, const std::function<void()>& tick) {
  impl_->repeat(interval, tick);
}

void Service::run() {
  for (;;) {
    try {
      return impl_->context.loop.run();
    } catch (const Failure& failure) {
      impl_->context.log_error(failure.what());  // Such as a store that fails between requests.
    }
  }
}

void Service::shut_down() {
  impl_->listener.reset();
  impl_->accept_pause.cancel();
  impl_->runs.shut_down();
  if (impl_->clients.empty()) return;
  for (const auto& [user, own] : impl_->clients) {
    for (const std::shared_ptr<Connection>& client : own) {
      impl_->leases.forget(*client);
      client->close_with(to_error(Failure(Failure::kStopped, "the service is stopping")));
    }
  }
  // Answers on their way get a moment to arrive.
  impl_->shutdown_grace.start(std::chrono::seconds(2), [this] { impl_->context.loop.stop(); });
  run();
}

}  // namespace counters::service
