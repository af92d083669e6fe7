// countersd's command line.
#pragma once

#include <sys/types.h>

#include <variant>

#include "daemon/scheduling/options.hpp"

namespace counters::service {

struct DaemonArguments {
  Options options;  ///< All but the cores, the worker and the logger.
  std::vector<int> cpus;
  mode_t socket_mode = 0600;
};

/// Returns an exit status instead of arguments after printing the help, the version or an error.
std::variant<DaemonArguments, int> parse_daemon_arguments(int argc, char** argv);

}  // namespace counters::service
