#include <algorithm>

#include "client/commands/commands.hpp"
#include "client/connection/link.hpp"
#include "client/connection/whereabouts.hpp"
#include "client/options/option_values.hpp"
#include "client/output/output.hpp"
#include "proto/runs.hpp"

namespace counters::client {
namespace {

void add_list_options(CLI::App& app, v1::ListRequest& list) {
  add_value(app, "--label", "TEXT", "With exactly this label",
            [&](const std::string& label) { list.set_label(as_text(label)); });
  add_value(app, "--case", "TEXT", "With a case whose name has this in it",
            [&](const std::string& part) { list.set_case_name(as_text(part)); });
  add_list(app, "--state", "LIST", "queued, running, done, failed, cancelled or interrupted",
           [&](const std::string& name) { list.add_states(parse_state(name)); });
  add_time_options(app, list);
  add_value(app, "--limit", "N", "At most this many (default: 20)",
            [&](const std::string& count) { list.set_limit(parse_count(count, 1)); });
  add_value(app, "--page", "TOKEN", "Go on where an earlier list ended",
            [&](const std::string& page) { list.set_page(as_text(page)); });
}

int list_runs(v1::Request request, const Arguments& arguments, Link& link) {
  constexpr std::uint32_t kLargestPage = 1000;
  std::uint32_t wanted = request.list().limit();
  v1::RunList all;
  do {
    request.mutable_list()->set_limit(std::min(wanted, kLargestPage));
    wanted -= request.list().limit();
    all.clear_next_page();
    all.MergeFrom(link.ask(request).runs());
    request.mutable_list()->set_page(all.next_page());
  } while (wanted > 0 && all.has_next_page());

  print_result(all, arguments.format);
  for (const Whereabouts& run : list_whereabouts(arguments.destination))
    print_note(fmt::format("a run is still on {}; to fetch it: counterctl wait {}",
                           run.host.empty() ? "the cluster" : run.host, short_id(run.id)));
  // The JSON already has the next page's token and the store's path.
  if (arguments.format == Format::kJson) return 0;
  if (all.has_next_page())
    print_note("there are more: raise --limit, or add --page " + all.next_page());
  const std::optional<std::string> other = link.other_store();
  print_note("from the store in " + all.store() + (other ? "; " + *other : ""));
  return 0;
}

}  // namespace

Command define_list(CLI::App& app, Arguments&) {
  const auto request = std::make_shared<v1::Request>();
  add_list_options(app, *request->mutable_list());
  return [request](const Arguments& arguments, Link& link) {
    return list_runs(*request, arguments, link);
  };
}

}  // namespace counters::client
