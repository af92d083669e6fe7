// One function for each command. Each returns the exit status, or throws Failure.
#pragma once

#include "arguments.hpp"

namespace counters::client {

int run_command(const Arguments& arguments, Link& link);
int compare_command(const Arguments& arguments, Link& link);
int list_command(const Arguments& arguments, Link& link);

int show_command(const Arguments& arguments, Link& link);
int wait_command(const Arguments& arguments, Link& link);
int cancel_command(const Arguments& arguments, Link& link);
int delete_command(const Arguments& arguments, Link& link);

int status_command(const Arguments& arguments, Link& link);
int events_command(const Arguments& arguments, Link& link);
int doctor_command(const Arguments& arguments, Link& link);

}  // namespace counters::client
