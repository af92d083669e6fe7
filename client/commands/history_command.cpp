#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/quantities.hpp"
#include "client/commands/commands.hpp"
#include "client/commands/report_parts.hpp"
#include "client/connection/link.hpp"
#include "client/options/option_values.hpp"
#include "client/output/output.hpp"

namespace counters::client {

void add_history_options(CLI::App& app, HistoryQuery& query) {
  add_value(app, "--limit", "N", "Use only the newest N runs of a history (default: 200)",
            [&](const std::string& count) { query.request.set_limit(parse_count(count, 1)); });
  app.add_flag("--merge-hosts", query.options.merges_hosts,
               "One history for all hosts of a CPU model, as for CI runners");
}

v1::History ask_history(const HistoryQuery& query, Link& link) {
  v1::Request request;
  *request.mutable_history() = query.request;
  const v1::CaseSummaries summaries = link.ask_stored(request).history();
  if (!summaries.other_suffixes().empty()) {
    print_note(fmt::format("these differ only in Go's -N suffix, and have separate histories: {}",
                           fmt::join(summaries.other_suffixes(), ", ")));
  }
  return analysis::make_history(summaries, query.options);
}

Command define_history(CLI::App& app, Arguments&) {
  const auto query = std::make_shared<HistoryQuery>();
  add_value(app, "CASE", "", "The case's key, its name, or part of its name",
            [query](const std::string& name) { query->request.set_name(as_text(name)); })
      ->required();
  add_value(app, "--metric", "NAME", "What to follow (default: wall-time)",
            [query](const std::string& name) { query->options.metric = as_text(name); });
  add_value(app, "--margin", "PERCENT",
            "Ignore changes smaller than this (default: 1%; 0.1% for a count)",
            [query](const std::string& share) { query->options.margin = parse_percent(share); });
  add_higher_option(app, query->options.higher);
  add_history_options(app, *query);
  return [query](const Arguments& arguments, Link& link) {
    const v1::History history = ask_history(*query, link);
    print_result(history, arguments.format);
    print_warnings(history.warnings(), arguments.format);
    return 0;
  };
}

}  // namespace counters::client
