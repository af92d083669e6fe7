// The commands about stored results and files. Each adds its options to `app`, and returns what
// executes it with their values.
#pragma once

#include "analysis/history.hpp"
#include "arguments.hpp"
#include "experiments/sides.hpp"
#include "option_kinds.hpp"

namespace counters::client {

Command define_diff(CLI::App& app);
Command define_history(CLI::App& app);
Command define_report(CLI::App& app);
Command define_import(CLI::App& app);
Command define_export(CLI::App& app);

// The rest is what `report` shares with `diff` and `history`.

void add_higher_option(CLI::App& app, std::vector<std::string>& metrics);

struct DiffRequest {
  experiments::SideOptions sides;
  analysis::DiffOptions options;
};
void add_diff_options(CLI::App& app, DiffRequest& request);

struct HistoryQuery {
  v1::HistoryRequest request;
  analysis::HistoryOptions options;
};
/// Those but for the case, the metric, its direction and the margin.
void add_history_options(CLI::App& app, HistoryQuery& query);
v1::History ask_history(const HistoryQuery& query, Link& link);

}  // namespace counters::client
