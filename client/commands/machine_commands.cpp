// The subcommands that describe the service and its machine.
#include <algorithm>

#include "client/commands/commands.hpp"
#include "client/connection/link.hpp"
#include "client/options/option_values.hpp"
#include "client/output/output.hpp"

namespace counters::client {

Command define_status(CLI::App&, Arguments&) {
  return [](const Arguments& arguments, Link& link) {
    v1::Request request;
    request.mutable_status();
    print_result(link.ask(request).status(), arguments.format);
    if (const std::optional<std::string> other = link.other_store()) print_note(*other);
    return 0;
  };
}

Command define_events(CLI::App& app, Arguments&) {
  const auto request = std::make_shared<v1::Request>();
  v1::EventsRequest* const events = request->mutable_events();
  add_value(app, "PATTERN", "", "Part of a name; also searches the CPU's native events",
            [events](const std::string& pattern) { events->set_pattern(as_text(pattern)); });
  app.add_flag_callback(
      "--native", [events] { events->set_native(true); }, "Include all of the CPU's native events");
  return [request](const Arguments& arguments, Link& link) {
    print_result(link.ask(*request).events(), arguments.format);
    return 0;
  };
}

Command define_doctor(CLI::App& app, Arguments&) {
  const auto request = std::make_shared<v1::Request>();
  request->mutable_doctor();
  app.add_flag_callback(
      "--verify", [request] { request->mutable_verify(); },
      "Check the counters against loops of known length");
  return [request](const Arguments& arguments, Link& link) {
    const v1::Diagnosis diagnosis = link.ask(*request).diagnosis();
    print_result(diagnosis, arguments.format);
    using Check = v1::Diagnosis::Check;
    return std::ranges::count(diagnosis.checks(), Check::FAILED, &Check::outcome) > 0 ? kExitFailed
                                                                                      : 0;
  };
}

}  // namespace counters::client
