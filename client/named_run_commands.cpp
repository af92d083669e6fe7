// The commands that take the name of one run.
#include "commands.hpp"
#include "link.hpp"
#include "output.hpp"
#include "proto/failure.hpp"
#include "proto/runs.hpp"

namespace counters::client {
namespace {

/// A run that is not found may be in another store, so the error says which one was searched.
v1::Response ask_about_run(const Arguments& arguments, Link& link) {
  try {
    return link.ask(arguments.request);
  } catch (const Failure& failure) {
    if (failure.code() != v1::Error::NOT_FOUND) throw;
    v1::Request request;
    request.mutable_status();
    const std::optional<std::string> other = link.other_store();
    throw Failure(v1::Error::NOT_FOUND, "{} (the store in use is {}{})", failure.what(),
                  link.ask(request).status().store(), other ? "; " + *other : "");
  }
}

}  // namespace

int show_command(const Arguments& arguments, Link& link) {
  print_run(ask_about_run(arguments, link), arguments.format);
  return 0;
}

int wait_command(const Arguments& arguments, Link& link) {
  return print_run(ask_about_run(arguments, link), arguments.format);
}

int cancel_command(const Arguments& arguments, Link& link) {
  const v1::Response response = ask_about_run(arguments, link);
  print_result(response.summary(), arguments.format);
  if (response.summary().state() != v1::CANCELLED) print_note("the run had already ended");
  if (response.has_store_error()) throw Failure(response.store_error());
  return 0;
}

int delete_command(const Arguments& arguments, Link& link) {
  const v1::RunSummary deleted = ask_about_run(arguments, link).summary();
  if (arguments.format == Format::kTable) {
    print_text(fmt::format("Deleted run {}.\n", short_id(deleted.id())));
  } else {
    print_result(deleted, arguments.format);
  }
  return 0;
}

}  // namespace counters::client
