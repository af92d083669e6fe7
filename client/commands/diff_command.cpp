#include "base/quantities.hpp"
#include "client/commands/commands.hpp"
#include "client/commands/report_parts.hpp"
#include "client/connection/link.hpp"
#include "client/options/option_values.hpp"
#include "client/options/shared_options.hpp"
#include "client/output/output.hpp"

namespace counters::client {

void add_higher_option(CLI::App& app, std::vector<std::string>& metrics) {
  add_value(app, "--higher", "NAME", "A metric of which more is better; may be repeated",
            [&](const std::string& name) { metrics.push_back(as_text(name)); })
      ->take_all();
}

void add_diff_options(CLI::App& app, DiffRequest& request) {
  add_verdict_options(app, request.options.verdicts);
  app.get_option("--metric")
      ->description("The metric that decides; any that the results have (default: wall-time)");
  add_higher_option(app, request.sides.higher);
  add_value(app, "--threshold", "PERCENT", "Hide the rows that changed by less",
            [&](const std::string& share) { request.options.threshold = parse_percent(share); });
  add_value(app, "--case", "TEXT", "Only benchmarks with this in their name; may be repeated",
            [&](const std::string& part) { request.sides.cases.push_back(as_text(part)); })
      ->take_all();
  add_value(app, "--by", "KEY", "Split a Go file by this configuration key, and compare the parts",
            [&](const std::string& key) { request.sides.by = as_text(key); });
}

Command define_diff(CLI::App& app, Arguments&) {
  const auto request = std::make_shared<DiffRequest>();
  add_operands(app, "RESULT", "Two or more, each a FILE, criterion's folder, a run's id or a label",
               request->sides.names);
  add_diff_options(app, *request);
  return [request](const Arguments& arguments, Link& link) {
    const v1::Comparison comparison =
        analysis::diff_sides(experiments::load_sides(request->sides, link.asker()),
                             request->options, experiments::stored_history(link.asker()));
    print_result(comparison, arguments.format);
    print_warnings(comparison.warnings(), arguments.format);
    return exit_status(comparison);
  };
}

}  // namespace counters::client
