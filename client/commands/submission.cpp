#include "client/commands/submission.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "base/failure.hpp"
#include "client/connection/interruption.hpp"
#include "client/connection/local_execution.hpp"
#include "client/output/output.hpp"
#include "daemon/transport/socket.hpp"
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
  const v1::RunSummary accepted = link.ask(request).accepted();
  if (arguments.format != Format::kTable) {
    print_result(accepted, arguments.format);
  } else {
    // Print only the id on standard output, for id=$(counterctl run --detach ...).
    print_text(accepted.id() + "\n");
    print_note("queued; for the result: counterctl wait " + short_id(accepted.id()));
  }
  return 0;
}

}  // namespace

int submit(const v1::SubmitRequest& wanted, const Arguments& arguments, Link& link,
           Printed printed) {
  v1::Request request;
  *request.mutable_submit() = wanted;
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
