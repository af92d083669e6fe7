// One function for each subcommand. Each adds the subcommand's options to `app`, and returns the
// function to call once they are parsed. A subcommand may use `app.callback` to check its options
// and to complete `arguments`.
#pragma once

#include "client/arguments.hpp"
#include "client/options/option_kinds.hpp"

namespace counters::client {

using DefineCommand = Command(CLI::App& app, Arguments& arguments);

DefineCommand define_run, define_compare, define_bisect, define_diff, define_history, define_report,
    define_matrix, define_flags, define_explain, define_list, define_show, define_wait,
    define_cancel, define_delete, define_import, define_export, define_status, define_events,
    define_doctor;

}  // namespace counters::client
