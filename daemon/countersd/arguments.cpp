#include "daemon/countersd/arguments.hpp"

#include <CLI/CLI.hpp>

#include "base/failure.hpp"
#include "base/help_layout.hpp"
#include "daemon/transport/locations.hpp"

namespace counters::service {
namespace {

template <typename Target, typename Parse>
CLI::Option* add_parsed(CLI::App& app, const char* name, Target& target, Parse parse,
                        const char* help) {
  const auto store = [name, &target, parse](const std::string& text) {
    try {
      target = parse(text);
    } catch (const Failure& failure) {
      throw CLI::ValidationError(name, failure.what());
    }
  };
  return app.add_option_function<std::string>(name, store, help);
}

mode_t parse_mode(const std::string& text) {
  if (text.empty() || text.size() > 4 || text.find_first_not_of("01234567") != std::string::npos) {
    throw Failure(Failure::kInvalid, "'{}' is not an octal mode such as 660", text);
  }
  return static_cast<mode_t>(std::stoi(text, nullptr, 8));
}

Nanoseconds parse_limit(const std::string& text) {
  const Nanoseconds duration = parse_duration(text);
  if (duration.count() == 0) throw Failure(Failure::kInvalid, "a limit must be longer than zero");
  return duration;
}

void add_limits(CLI::App& app, Limits& limits) {
  const auto add_duration = [&](const char* name, Nanoseconds& target, const char* help) {
    add_parsed(app, name, target, parse_limit, help)
        ->type_name("DURATION")
        ->default_str(format_duration(target));
  };
  const auto add_count = [&](const char* name, std::size_t& target, const char* help) {
    app.add_option(name, target, help)
        ->check(CLI::Range(1, 1'000'000).description(""))
        ->type_name("N")
        ->capture_default_str();
  };
  add_count("--max-connections", limits.connections_per_user, "Connections of one user");
  add_count("--max-queued", limits.queued_per_user, "Runs and leases of one user in the queue");
  add_parsed(app, "--max-memory", limits.run_memory, parse_size,
             "Resident memory of one run; never more than 90% of what is available")
      ->type_name("SIZE");
  add_duration("--max-run-time", limits.run_duration, "Duration of one run");
  add_duration("--max-lease-time", limits.lease_duration, "Duration of one lease");
  add_duration("--max-lock-wait", limits.lock_wait, "Wait for cores that another service holds");
  add_duration("--max-stall", limits.stall, "A client's pause within a request or an answer");
}

}  // namespace

std::variant<DaemonArguments, int> parse_daemon_arguments(int argc, char** argv) {
  DaemonArguments arguments;
  std::string state_dir = default_state_dir();
  arguments.options.socket = user_socket();
  CLI::App app("Queues runs, executes them on pinned cores and stores the results.", "countersd");
  app.formatter(std::make_shared<HelpLayout>(30));
  app.set_version_flag("--version", "countersd " COUNTERS_VERSION);
  app.add_option("--socket", arguments.options.socket, "Where to listen")
      ->envname("COUNTERS_SOCKET")
      ->type_name("PATH");
  add_parsed(app, "--socket-mode", arguments.socket_mode, parse_mode, "Who may connect")
      ->type_name("MODE")
      ->default_str("600");
  app.add_option("--state-dir", state_dir, "Where to keep the store")
      ->envname("COUNTERS_STATE_DIR")
      ->type_name("DIR");
  add_parsed(app, "--cpus", arguments.cpus, parse_cpu_list, "The CPUs that runs may get: 2-7,10")
      ->type_name("LIST");
  add_limits(app, arguments.options.limits);
  try {
    app.parse(argc, argv);
    if (state_dir.empty()) throw CLI::ValidationError("--state-dir", "the path is empty");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  arguments.options.state_dir = std::filesystem::absolute(state_dir);
  return arguments;
}

}  // namespace counters::service
