// The commands that describe the service and its machine.
#include <algorithm>

#include "commands.hpp"
#include "link.hpp"
#include "output.hpp"

namespace counters::client {

int status_command(const Arguments& arguments, Link& link) {
  print_result(link.ask(arguments.request).status(), arguments.format);
  if (const std::optional<std::string> other = link.other_store()) print_note(*other);
  return 0;
}

int events_command(const Arguments& arguments, Link& link) {
  print_result(link.ask(arguments.request).events(), arguments.format);
  return 0;
}

int doctor_command(const Arguments& arguments, Link& link) {
  const v1::Diagnosis diagnosis = link.ask(arguments.request).diagnosis();
  print_result(diagnosis, arguments.format);
  using Check = v1::Diagnosis::Check;
  return std::ranges::count(diagnosis.checks(), Check::FAILED, &Check::outcome) > 0 ? kExitFailed
                                                                                    : 0;
}

}  // namespace counters::client
