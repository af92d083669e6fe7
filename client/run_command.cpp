#include "commands.hpp"
#include "interruption.hpp"
#include "link.hpp"
#include "output.hpp"
#include "proto/runs.hpp"

namespace counters::client {

int run_command(const Arguments& arguments, Link& link) {
  if (arguments.request.submit().detach()) {
    const v1::RunSummary accepted = link.ask(arguments.request).accepted();
    if (arguments.format != Format::kTable) {
      print_result(accepted, arguments.format);
    } else {
      print_text(accepted.id() + "\n");  // Alone, for id=$(counterctl run --detach ...).
      print_note("queued; for the result: counterctl wait " + short_id(accepted.id()));
    }
    return 0;
  }
  catch_interruptions();
  return print_run(link.ask(arguments.request), arguments.format);
}

}  // namespace counters::client
