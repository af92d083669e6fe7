// The commands that take the name of one run.
#include "commands.hpp"
#include "link.hpp"
#include "output.hpp"
#include "proto/failure.hpp"
#include "proto/runs.hpp"

namespace counters::client {

int show_command(const Arguments& arguments, Link& link) {
  print_run(link.ask_stored(arguments.request), arguments.format);
  return 0;
}

int wait_command(const Arguments& arguments, Link& link) {
  return print_run(link.ask_stored(arguments.request), arguments.format);
}

int cancel_command(const Arguments& arguments, Link& link) {
  const v1::Response response = link.ask_stored(arguments.request);
  print_result(response.summary(), arguments.format);
  if (response.summary().state() != v1::CANCELLED) print_note("the run had already ended");
  if (response.has_store_error()) throw Failure(response.store_error());
  return 0;
}

int delete_command(const Arguments& arguments, Link& link) {
  const v1::RunSummary deleted = link.ask_stored(arguments.request).summary();
  if (arguments.format == Format::kTable) {
    print_text(fmt::format("Deleted run {}.\n", short_id(deleted.id())));
  } else {
    print_result(deleted, arguments.format);
  }
  return 0;
}

}  // namespace counters::client
