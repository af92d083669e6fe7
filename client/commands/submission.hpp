// Has the service queue a run, and executes its commands.
#pragma once

#include "client/output/output.hpp"

namespace counters::client {

/// Prints the run, or a detached one's id. Returns the exit status.
int submit(const v1::SubmitRequest& wanted, const Arguments& arguments, Link& link,
           Printed printed);

}  // namespace counters::client
