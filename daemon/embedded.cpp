#include "daemon/embedded.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "daemon/service.hpp"
#include "engine/process/worker_process.hpp"
#include "proto/errors.hpp"
#include "proto/framing.hpp"
#include "proto/runs.hpp"

namespace counters::service {
namespace {

void host_service(Options options, Descriptor socket) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);  // The client's threads handle signals.
  const Descriptor for_errors(fcntl(socket.get(), F_DUPFD_CLOEXEC, 0));
  try {
    Service service(std::move(options));
    service.serve(std::move(socket), geteuid());
    service.run();
    service.shut_down();
  } catch (const std::exception& exception) {
    v1::Response response;
    *response.mutable_error() = to_error(exception);
    send_all(for_errors.get(), frame(response));
  }
}

}  // namespace

EmbeddedService::EmbeddedService(const std::filesystem::path& state_dir, Descriptor socket)
    : thread_(host_service,
              Options{.state_dir = absolute(state_dir),
                      .cores = read_cores({}),
                      .embedded = true,
                      .locks_cores = getenv(kEnclosingRunVariable) == nullptr,
                      .worker = engine::default_worker_program()},
              std::move(socket)) {}

}  // namespace counters::service
