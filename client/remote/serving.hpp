// The host's side of --on. It talks on standard input and output, which sshd has connected.
#pragma once

#include <functional>

#include "client/remote/channel.hpp"
#include "counters/remote/remote.pb.h"

namespace counters::client {

/// Executes a command line, prints any error, and returns the exit status.
using ExecuteWords =
    std::function<int(const std::vector<std::string>& words, const remote::Task* task)>;

/// Returns once the client has gone.
int serve_client(const ExecuteWords& execute);

}  // namespace counters::client
