#include "daemon.hpp"

#include <google/protobuf/text_format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "daemon/transport/socket.hpp"
#include "engine/host/system_files.hpp"
#include "proto/errors.hpp"

namespace counters::bench {

Daemon::Daemon() {
  std::string folder = std::filesystem::temp_directory_path() / "counters-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error(errno_text());
  folder_ = folder;
  std::string words[] = {COUNTERSD, "--state-dir=" + folder, "--socket=" + folder + "/socket"};
  char* const arguments[] = {words[0].data(), words[1].data(), words[2].data(), nullptr};
  if (posix_spawn(&pid_, COUNTERSD, nullptr, nullptr, arguments, environ) != 0) {
    throw std::runtime_error("cannot start " COUNTERSD);
  }
  while (!service::connect_to(folder_ / "socket")) {
    if (waitpid(pid_, nullptr, WNOHANG) != 0) throw std::runtime_error("countersd ended");
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

Daemon::~Daemon() {
  kill(pid_, SIGTERM);
  waitpid(pid_, nullptr, 0);
  remove_all(folder_);
}

std::int64_t Daemon::status(std::string_view field) const {
  return engine::find_number(engine::read_text(fmt::format("/proc/{}/status", pid_)).value(), field)
      .value();
}

Client::Client(const Daemon& daemon) : socket_(service::connect_to(daemon.folder() / "socket")) {}

v1::Response Client::ask(const v1::Request& request) {
  send_all(socket_.get(), frame(request));
  for (;;) {
    while (std::optional<v1::Response> response = responses_.next()) {
      if (response->has_error()) throw to_failure(response->error());
      const bool is_last =
          !response->has_progress() && (!response->has_accepted() || request.submit().detach());
      if (is_last) return std::move(*response);
    }
    const std::string bytes = receive_some(socket_.get());
    if (bytes.empty()) throw std::runtime_error("the connection ended");
    responses_.feed(bytes);
  }
}

v1::Request request_of(const std::string& text) {
  v1::Request request;
  if (!google::protobuf::TextFormat::ParseFromString(text, &request)) {
    throw std::invalid_argument(text);
  }
  return request;
}

}  // namespace counters::bench
