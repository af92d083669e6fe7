#include <malloc.h>
#include <spdlog/logger.h>
#include <sys/resource.h>

#include <csignal>

#include "base/process.hpp"
#include "daemon/countersd/arguments.hpp"
#include "daemon/countersd/systemd.hpp"
#include "daemon/transport/socket.hpp"
#include "engine/process/worker_process.hpp"
#include "proto/errors.hpp"

namespace counters::service {
namespace {

/// Stop signals stay blocked until the service can handle them, so that every stop is a clean one.
void mask_stop_signals(int how) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  sigprocmask(how, &signals, nullptr);
}

/// Every connection and every locked core takes a descriptor.
void raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void run_daemon(DaemonArguments arguments, const std::shared_ptr<spdlog::logger>& logger) {
  raise_descriptor_limit();
  mallopt(M_MMAP_THRESHOLD, 128 << 10);  // So that large answers return to the kernel.
  Options& options = arguments.options;
  options.logger = logger;
  options.cores = read_cores(arguments.cpus);
  options.worker = engine::default_worker_program();
  // Open the socket before the store, so that a second daemon leaves the first one's runs alone.
  std::optional<ActivatedSocket> activated = take_activated_socket();
  std::optional<SocketFile> socket_file;
  if (activated) options.socket = activated->path;
  if (!activated) socket_file.emplace(options.socket, arguments.socket_mode);

  Service service(options);
  service.stop_on_signals({SIGTERM, SIGINT});
  service.listen(activated ? std::move(activated->listener) : socket_file->take_listener());
  logger->info("listening on {}, with the store in {} and CPUs {}", printable(options.socket),
               printable(options.state_dir.string()), format_cpu_list(usable_cpus(options.cores)));
  announce_ready(service);
  mask_stop_signals(SIG_UNBLOCK);
  service.run();
  announce_stopping();
  service.shut_down();
  mask_stop_signals(SIG_BLOCK);
  logger->info("stopped");
}

}  // namespace
}  // namespace counters::service

int main(int argc, char** argv) {
  using namespace counters;
  prepare_process();
  signal(SIGPIPE, SIG_IGN);
  auto parsed = service::parse_daemon_arguments(argc, argv);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  service::mask_stop_signals(SIG_BLOCK);
  const std::shared_ptr<spdlog::logger> logger = service::make_logger();
  try {
    service::run_daemon(std::get<service::DaemonArguments>(std::move(parsed)), logger);
  } catch (const std::exception& exception) {
    const v1::Error error = to_error(exception);
    logger->error("{}", error.message());
    return error.code() == v1::Error::INVALID ? 2 : 1;
  }
}
