#include "client/commands/submission.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "client/connection/interruption.hpp"
#include "client/connection/local_execution.hpp"
#include "client/output/output.hpp"
#include "daemon/transport/socket.hpp"
#include "experiments/elsewhere/relocation.hpp"
#include "proto/runs.hpp"

namespace counters::client {
namespace {

/// Whether the daemon runs as this user. An environment may hold secrets, so it is sent to no other
/// daemon. The peer credentials name whoever created the socket, which may be systemd as root, so
/// the daemon is also asked for its uid.
bool is_own_daemon(Link& link) {
  const uid_t maker = service::peer_uid(link.socket());
  v1::Request request;
  request.mutable_status();
  return (maker == geteuid() || maker == 0) && link.ask(request).status().uid() == geteuid();
}

/// A run in a folder of sent files belongs to the folder and the commit that they came from.
void describe_as_sent(const remote::Task& task, v1::SubmitRequest& submit) {
  experiments::keep_keys(*submit.mutable_spec(), std::filesystem::current_path(), task.folder());
  submit.clear_revision();
  if (task.has_revision()) *submit.mutable_revision() = task.revision();
}

int detach(v1::Request request, const Arguments& arguments, Link& link) {
  v1::SubmitRequest& submit = *request.mutable_submit();
  if (executes_commands(submit.spec())) {
    if (!is_own_daemon(link)) {
      throw Failure(Failure::kInvalid,
                    "the daemon is another user's, and detaches only that user's commands; leave "
                    "out --detach, or start a countersd of your own");
    }
    submit.mutable_environment()->Add(arguments.environment.begin(), arguments.environment.end());
    submit.set_umask(umask(0));
    umask(submit.umask());
  }
  print_accepted(link.ask(request).accepted(), arguments.format);
  return 0;
}

}  // namespace

int submit(const v1::SubmitRequest& wanted, const Arguments& arguments, Link& link,
           Printed printed) {
  v1::Request request;
  *request.mutable_submit() = wanted;
  if (arguments.task != nullptr && arguments.task->has_files() && !arguments.task->has_built())
    describe_as_sent(*arguments.task, *request.mutable_submit());
  if (wanted.detach()) return detach(std::move(request), arguments, link);
  if (const char* enclosing = getenv(kEnclosingRunVariable)) {
    request.mutable_submit()->set_enclosing_run(printable(enclosing));
  }
  catch_interruptions();
  const v1::Response response = [&] {
    LocalExecution execution(request.submit().spec(), arguments, link);
    return link.ask(request, executes_commands(request.submit().spec()) ? &execution : nullptr);
  }();
  return print_run(response, arguments, printed);
}

}  // namespace counters::client
