// Submits a run to the service and, unless the run is detached, executes its commands.
#pragma once

#include "client/output/output.hpp"

namespace counters::client {

/// Prints the finished run, or only the id of a detached run. Returns the exit status.
int submit(const v1::SubmitRequest& wanted, const Arguments& arguments, Link& link,
           Printed printed);

}  // namespace counters::client
