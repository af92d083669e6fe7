// The commands that measure.
#include <sys/stat.h>
#include <unistd.h>

#include "commands.hpp"
#include "daemon/socket.hpp"
#include "interruption.hpp"
#include "local_execution.hpp"
#include "output.hpp"
#include "proto/failure.hpp"
#include "proto/runs.hpp"

namespace counters::client {
namespace {

/// An environment may hold secrets, so it goes to no daemon but the user's own. The socket's peer
/// is whoever made the socket, which may be systemd.
bool is_own_daemon(Link& link) {
  const uid_t maker = service::peer_uid(link.socket());
  v1::Request request;
  request.mutable_status();
  return (maker == geteuid() || maker == 0) && link.ask(request).status().uid() == geteuid();
}

int detach(const Arguments& arguments, Link& link) {
  v1::Request request = arguments.request;
  v1::SubmitRequest& submit = *request.mutable_submit();
  if (executes_commands(submit.spec())) {
    if (!is_own_daemon(link)) {
      throw Failure(v1::Error::INVALID,
                    "the daemon is another user's, and detaches only that user's commands; leave "
                    "out --detach, or start a countersd of your own");
    }
    submit.mutable_environment()->Add(arguments.environment.begin(), arguments.environment.end());
    submit.set_umask(umask(0));
    umask(submit.umask());
  }
  const v1::RunSummary accepted = link.ask(request).accepted();
  if (arguments.format != Format::kTable) {
    print_result(accepted, arguments.format);
  } else {
    print_text(accepted.id() + "\n");  // Alone, for id=$(counterctl run --detach ...).
    print_note("queued; for the result: counterctl wait " + short_id(accepted.id()));
  }
  return 0;
}

int submit(const Arguments& arguments, Link& link, Printed printed) {
  if (arguments.request.submit().detach()) return detach(arguments, link);
  v1::Request request = arguments.request;
  if (const char* enclosing = getenv(kEnclosingRunVariable)) {
    request.mutable_submit()->set_enclosing_run(printable(enclosing));
  }
  catch_interruptions();
  const v1::Response response = [&] {
    LocalExecution execution(request.submit().spec(), arguments, link);
    return link.ask(request, executes_commands(request.submit().spec()) ? &execution : nullptr);
  }();
  return print_run(response, arguments.format, printed);
}

}  // namespace

int run_command(const Arguments& arguments, Link& link) {
  return submit(arguments, link, Printed::kRun);
}

int compare_command(const Arguments& arguments, Link& link) {
  return submit(arguments, link, Printed::kComparison);
}

}  // namespace counters::client
