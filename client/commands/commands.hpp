// One function for each command. It adds the command's options to `app`, and returns what executes
// it once they are parsed. A command may check them, and complete `arguments`, in `app.callback`.
#pragma once

#include "client/arguments.hpp"
#include "client/options/option_kinds.hpp"

namespace counters::client {

using DefineCommand = Command(CLI::App& app, Arguments& arguments);

DefineCommand define_run, define_compare, define_diff, define_history, define_report, define_matrix,
    define_flags, define_explain, define_list, define_show, define_wait, define_cancel,
    define_delete, define_import, define_export, define_status, define_events, define_doctor;

}  // namespace counters::client
