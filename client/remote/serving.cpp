#include "client/remote/serving.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "base/failure.hpp"
#include "client/connection/interruption.hpp"
#include "client/connection/measurement.hpp"
#include "client/output/output.hpp"
#include "client/output/relay.hpp"
#include "client/remote/sent_folder.hpp"
#include "experiments/elsewhere/relocation.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/times.hpp"

namespace counters::client {
namespace {

/// Takes the descriptor for ourselves, and leaves /dev/null in its place.
Descriptor take_standard(int number) {
  Descriptor taken(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  dup2(Descriptor(open("/dev/null", O_RDWR | O_CLOEXEC)).get(), number);
  return taken;
}

/// While this lives, what commands write to a standard descriptor goes to the client.
class StreamRelay {
 public:
  StreamRelay(int number, Channel& channel) : number_(number), before_(take_standard(number)) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      throw Failure(Failure::kInternal, "cannot make a pipe: {}", errno_text());
    pipe_ = Descriptor(ends[0]);
    dup2(Descriptor(ends[1]).get(), number);
    thread_ = std::thread([this, &channel] {
      leave_signals_to_main_thread();
      remote::Report report;
      std::string& bytes =
          *(number_ == STDOUT_FILENO ? report.mutable_output() : report.mutable_errors());
      for (ssize_t count = 1; count > 0;) {
        bytes.resize(64 << 10);
        count = read(pipe_.get(), bytes.data(), bytes.size());
        bytes.resize(std::max<ssize_t>(count, 0));
        if (count > 0) channel.send(report);
      }
    });
  }
  StreamRelay(const StreamRelay&) = delete;
  ~StreamRelay() {
    dup2(before_.get(), number_);
    thread_.join();
  }

 private:
  int number_;
  Descriptor before_, pipe_;
  std::thread thread_;
};

class Server {
 public:
  explicit Server(const ExecuteWords& execute)
      : execute_(execute),
        channel_(take_standard(STDIN_FILENO), take_standard(STDOUT_FILENO), "",
                 [this] { interrupt(); }) {
    relay().emplace().send = [this](const remote::Report& report) {
      if (report.has_accepted()) has_submitted_ = true;
      if (report.has_ended()) has_submitted_ = false;
      channel_.send(report);
    };
  }
  Server(const Server&) = delete;
  ~Server() { relay().reset(); }

  void serve() try {
    for (;;) {
      remote::Order order = next_order();
      remote::Report report;
      report.mutable_exit()->set_status(serve_task(*order.mutable_task()));
      report.mutable_exit()->set_was_interrupted(was_interrupted());
      // Only `bisect` has further tasks for the folder. A run that has not ended is detached.
      if (folder_ && has_submitted_) folder_->keep();
      if (!order.task().has_measurement()) folder_.reset();
      channel_.send(report);
    }
  } catch (const Failure& failure) {
    if (failure.code() != Failure::kStopped) throw;
  }

 private:
  void interrupt() {
    has_client_ = false;
    if (is_working_.exchange(false)) kill(getpid(), SIGINT);
  }

  remote::Order next_order() {
    remote::Order order;
    while (!channel_.receive(order, std::chrono::hours(1))) continue;
    return order;
  }

  void receive_files(remote::Task& task) {
    if (!folder_) folder_.emplace();
    remote::Report report;
    remote::Report::Wanted& wanted = *report.mutable_wanted();
    for (std::string& digest : folder_->expect(task.files())) wanted.add_digests(std::move(digest));
    channel_.send(report);
    while (!folder_->is_complete()) folder_->take(next_order().piece());
    folder_->unpack(task.files());
    current_path(folder_->path());
    setenv("PWD", folder_->path().c_str(), 1);
    if (task.has_built())
      experiments::relocate(*task.mutable_built()->mutable_spec(), task.folder(), folder_->path());
    if (task.has_measurement())
      experiments::relocate(*task.mutable_measurement()->mutable_spec(), task.folder(),
                            folder_->path());
  }

  static int send_measurement(const remote::Task& task) {
    const Arguments arguments{.environment = own_environment_with(task.variables()),
                              .show_output = task.shows_output()};
    Link link({});
    remote::Report report;
    v1::Run& run = *report.mutable_ended()->mutable_response()->mutable_run() =
        measure(task.measurement(), arguments, link);
    run.set_id(random_id());
    *run.mutable_submitted() = run.started();
    relay()->send(report);
    return 0;
  }

  int serve_task(remote::Task& task) {
    int status = kExitFailed;
    try {
      channel_.set_silence(
          std::max<Nanoseconds>(from_proto(task.silence()), std::chrono::seconds(1)));
      relay()->returns_runs = task.returns_runs();
      if (task.has_files()) receive_files(task);
      std::optional<StreamRelay> output, errors;
      if (task.shows_output()) {
        output.emplace(STDOUT_FILENO, channel_);
        errors.emplace(STDERR_FILENO, channel_);
      }
      is_working_ = true;
      if (has_client_)
        status = task.has_measurement()
                     ? send_measurement(task)
                     : execute_({task.arguments().begin(), task.arguments().end()}, &task);
    } catch (const std::exception& exception) {
      status = print_exception(exception);
    }
    is_working_ = false;
    return status;
  }

  const ExecuteWords& execute_;
  std::atomic<bool> has_client_ = true, is_working_ = false, has_submitted_ = false;
  std::optional<SentFolder> folder_;
  Channel channel_;
};

}  // namespace

int serve_client(const ExecuteWords& execute) {
  signal(SIGINT, SIG_DFL);
  print_text(fmt::format("{}{}\n", kGreeting, COUNTERS_VERSION));
  Server(execute).serve();
  return 0;
}

}  // namespace counters::client
