// The subcommands that take the name of one run.
#include "client/commands/commands.hpp"
#include "client/connection/link.hpp"
#include "client/connection/whereabouts.hpp"
#include "client/options/option_values.hpp"
#include "client/output/output.hpp"
#include "client/remote/forwarding.hpp"
#include "client/slurm/cluster_run.hpp"
#include "proto/errors.hpp"
#include "proto/runs.hpp"

namespace counters::client {
namespace {

/// Empty unless the run was left on another host or on a cluster.
std::optional<int> act_elsewhere(const std::string& name, Arguments arguments, Link& link) {
  if (arguments.task != nullptr) return std::nullopt;
  const std::optional<Whereabouts> found = find_whereabouts(name, arguments, link);
  if (!found) return std::nullopt;
  if (arguments.subcommand != "wait" && arguments.subcommand != "cancel") {
    if (name == "last") return std::nullopt;
    throw Failure(Failure::kInvalid,
                  "that run is not stored here yet; fetch it with: counterctl wait {}",
                  short_id(found->id));
  }
  if (found->host.empty())
    return arguments.subcommand == "wait" ? await_cluster_run(*found, arguments, link)
                                          : cancel_cluster_run(*found, arguments, link);
  std::ranges::replace(arguments.words, name, found->id);
  arguments.elsewhere.hosts = {found->host};
  return forward(arguments, link);
}

/// Defines a subcommand with a RUN operand. The subcommand puts the run's name in `field` of a
/// request, sends the request, and passes the response to `print`.
Command define_named(CLI::App& app, v1::RunName* (v1::Request::*field)(),
                     int (*print)(const v1::Response&, const Arguments&)) {
  const auto request = std::make_shared<v1::Request>();
  v1::RunName* const run = (*request.*field)();
  add_value(app, "RUN", "", "The start of its id, or last", [run](const std::string& name) {
    run->set_name(as_text(name));
  })->required();
  return [request, run, print](const Arguments& arguments, Link& link) {
    if (const std::optional<int> status = act_elsewhere(run->name(), arguments, link))
      return *status;
    return print(link.ask_stored(*request), arguments);
  };
}

}  // namespace

Command define_show(CLI::App& app, Arguments&) {
  return define_named(app, &v1::Request::mutable_get,
                      [](const v1::Response& response, const Arguments& arguments) {
                        print_run(response, arguments);
                        return 0;
                      });
}

Command define_wait(CLI::App& app, Arguments&) {
  return define_named(app, &v1::Request::mutable_wait,
                      [](const v1::Response& response, const Arguments& arguments) {
                        return print_run(response, arguments);
                      });
}

Command define_cancel(CLI::App& app, Arguments&) {
  return define_named(app, &v1::Request::mutable_cancel,
                      [](const v1::Response& response, const Arguments& arguments) {
                        print_result(response.summary(), arguments.format);
                        if (response.summary().state() != v1::CANCELLED)
                          print_note("the run had already ended");
                        if (response.has_store_error()) throw to_failure(response.store_error());
                        return 0;
                      });
}

Command define_delete(CLI::App& app, Arguments&) {
  return define_named(
      app, &v1::Request::mutable_remove,
      [](const v1::Response& response, const Arguments& arguments) {
        if (arguments.format == Format::kTable) {
          print_text(fmt::format("Deleted run {}.\n", short_id(response.summary().id())));
        } else {
          print_result(response.summary(), arguments.format);
        }
        return 0;
      });
}

}  // namespace counters::client
