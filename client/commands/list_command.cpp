#include <algorithm>

#include "commands.hpp"
#include "link.hpp"
#include "output.hpp"

namespace counters::client {

int list_command(const Arguments& arguments, Link& link) {
  constexpr std::uint32_t kLargestPage = 1000;
  v1::Request request = arguments.request;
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
  if (arguments.format == Format::kJson) return 0;  // It says both itself.
  if (all.has_next_page())
    print_note("there are more: raise --limit, or add --page " + all.next_page());
  const std::optional<std::string> other = link.other_store();
  print_note("from the store in " + all.store() + (other ? "; " + *other : ""));
  return 0;
}

}  // namespace counters::client
