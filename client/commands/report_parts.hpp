// What `report` shares with `diff` and `history`.
#pragma once

#include "analysis/history/history.hpp"
#include "client/arguments.hpp"
#include "client/options/option_kinds.hpp"
#include "experiments/sides.hpp"

namespace counters::client {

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
/// The options that history and report share. Each parses the case, metric and margin itself.
void add_history_options(CLI::App& app, HistoryQuery& query);
v1::History ask_history(const HistoryQuery& query, Link& link);

}  // namespace counters::client
