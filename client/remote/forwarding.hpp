// Has a subcommand executed by the hosts of --on, prints their answers, and stores their runs here.
#pragma once

#include <list>

#include "client/connection/link.hpp"
#include "client/remote/host_session.hpp"
#include "engine/process/command_setting.hpp"

namespace counters::client {

/// Returns the exit status.
int forward(const Arguments& arguments, Link& link);

using HostSessions = std::list<HostSession>;
/// Empty without such hosts. Throws Failure if one does not answer.
HostSessions connect_to_hosts(const Arguments& arguments);
/// As forward(), for commands that have been built below `trees`.
int forward_built(HostSessions& sessions, v1::SubmitRequest built, const engine::Path& trees,
                  const Arguments& arguments, Link& link);

/// One comparison of `bisect`. Throws a STOPPED Failure if the host fails.
v1::Run measure_on(HostSession& session, v1::RunSpec built, const engine::Path& trees,
                   const engine::CommandSetting& setting, const Arguments& arguments);

}  // namespace counters::client
