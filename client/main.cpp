#include "base/process.hpp"
#include "client/connection/interruption.hpp"
#include "client/connection/link.hpp"
#include "client/output/output.hpp"
#include "client/parser.hpp"
#include "proto/errors.hpp"

int main(int argc, char** argv) {
  using namespace counters;
  prepare_process();
  const auto parsed = client::parse_arguments(argc, argv);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  const auto& arguments = std::get<client::Arguments>(parsed);
  int status = 0;
  try {
    client::Link link(arguments.destination);
    status = arguments.command(arguments, link);
  } catch (const std::exception& exception) {
    const v1::Error error = to_error(exception);
    (error.code() == v1::Error::WORKLOAD ? client::print_failure
                                         : client::print_error)(exception.what());
    status = client::exit_status(error);
  }
  client::raise_interruption();
  return status;
}
