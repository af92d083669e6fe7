#include "client/remote/ssh.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/algorithm/string/trim.hpp>
#include <csignal>
#include <sstream>

#include "base/command_line.hpp"
#include "base/failure.hpp"
#include "client/connection/interruption.hpp"
#include "client/output/output.hpp"
#include "client/remote/channel.hpp"
#include "engine/process/spawn.hpp"

namespace counters::client {
namespace {

constexpr std::size_t kLongestBanner = 1 << 20;
constexpr off_t kMostErrorBytes = 16 << 10;

/// `0.2` for `0.2.1`.
std::string_view series_of(std::string_view version) {
  return version.substr(0, version.rfind('.'));
}

}  // namespace

Ssh::Ssh(std::string host)
    : host_(std::move(host)), errors_(memfd_create("ssh-errors", MFD_CLOEXEC)) {
  const char* chosen = getenv("COUNTERS_SSH");
  std::vector<std::string> words =
      split_command(chosen != nullptr && *chosen != '\0' ? chosen : "ssh");
  // A terminal, which the user's configuration may ask for, would alter the bytes.
  words.insert(words.end(), {"-T", "-oRemoteCommand=none", "--", host_,
                             fmt::format("counterctl {}", kServeWord)});
  auto [own, its] = socket_pair();
  stream_ = std::move(own);
  const engine::Spawned started =
      engine::spawn(words, engine::own_environment(), {its.get(), its.get(), errors_.get()},
                    engine::Session::kShielded);
  if (started.error != 0) {
    throw Failure(Failure::kWorkload,
                  "cannot start {}: {}; install OpenSSH's client, or name another in COUNTERS_SSH",
                  quote_argument(words.front()), errno_text(started.error));
  }
  pid_ = started.pid;
}

std::string Ssh::take_errors() {
  const off_t size = lseek(errors_.get(), 0, SEEK_END);
  const off_t first = std::max(std::exchange(shown_errors_, size), size - kMostErrorBytes);
  std::string text(size - first, '\0');
  text.resize(std::max<ssize_t>(pread(errors_.get(), text.data(), text.size(), first), 0));
  return boost::trim_copy(text);
}

std::string Ssh::await_greeting() {
  // ssh's errors are mostly a banner, but a slow login may be waiting for the user to read them.
  const auto slow = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  for (std::string received = "\n";;) {
    const std::size_t start = received.find(kGreeting);
    if (const std::size_t end = received.find('\n', start + 1);
        start != std::string::npos && end != std::string::npos) {
      const std::string version =
          received.substr(start + kGreeting.size(), end - start - kGreeting.size());
      if (series_of(version) == series_of(COUNTERS_VERSION)) return received.substr(end + 1);
      throw Failure(Failure::kWorkload,
                    "{} has counterctl {}, and this is {}; install the same version on both", host_,
                    shortened(printable(version), 40), COUNTERS_VERSION);
    }
    if (was_interrupted()) throw Failure(Failure::kStopped, "interrupted");
    if (received.size() > kLongestBanner)
      throw Failure(Failure::kWorkload,
                    "the login on {} prints over 1M, and counterctl does not answer", host_);
    std::istringstream lines(std::chrono::steady_clock::now() > slow ? take_errors() : "");
    for (std::string line; std::getline(lines, line);)
      print_note(host_ + ": " + boost::trim_copy(line));
    pollfd readable{stream_.get(), POLLIN};
    if (poll(&readable, 1, 100) <= 0) continue;
    const std::string more = receive_some(stream_.get());
    if (more.empty()) report_no_answer();
    received += more;
  }
}

void Ssh::report_no_answer() {
  constexpr int kOfSsh = 255, kNotFound = 127, kNotExecutable = 126;
  const std::string said = end();
  const int status = WIFEXITED(status_) ? WEXITSTATUS(status_) : -1;
  const auto has = [&](const char* part) { return said.find(part) != std::string::npos; };
  std::string fault =
      fmt::format("counterctl did not answer on {0}; try: ssh {0} counterctl --version", host_);
  if (status == kNotFound || status == kNotExecutable) {
    fault = fmt::format(
        "{0} has no counterctl that runs; install it there, in the PATH that ssh {0} env shows",
        host_);
  } else if (status == kExitUsage) {
    fault = fmt::format("the counterctl on {} is too old for --on; install version {} there", host_,
                        COUNTERS_VERSION);
  } else if (has("Permission denied") || has("authentication failures")) {
    fault = fmt::format(
        "{0} refuses the login; load your key with ssh-add, or install it with ssh-copy-id {0}",
        host_);
  } else if (has("Host key verification")) {
    fault = fmt::format("the key of {0} is unknown or has changed; check it with: ssh {0}", host_);
  } else if (status == kOfSsh) {
    fault = fmt::format("cannot reach {0}; check its name and the network with: ssh -v {0}", host_);
  }
  throw Failure(Failure::kWorkload, "{}{}", fault, said.empty() ? "" : "\n" + said);
}

std::string Ssh::end() {
  constexpr int kPatienceMs = 500;
  stream_ = Descriptor();
  for (int waited = 0; pid_ != 0; ++waited) {
    if (waited == kPatienceMs) kill(pid_, SIGKILL);
    if (waitpid(pid_, &status_, WNOHANG) != 0)
      pid_ = 0;
    else
      usleep(1000);
  }
  shown_errors_ = 0;
  const std::string errors = take_errors();
  return shortened(printable(errors.substr(errors.rfind('\n') + 1)), 300);
}

}  // namespace counters::client
