#include "base/process.hpp"
#include "client/connection/interruption.hpp"
#include "client/connection/link.hpp"
#include "client/connection/measurement.hpp"
#include "client/output/output.hpp"
#include "client/parser.hpp"
#include "client/remote/forwarding.hpp"
#include "client/remote/serving.hpp"
#include "client/slurm/node_task.hpp"

namespace counters::client {
namespace {

int execute(const std::vector<std::string>& words, const remote::Task* task) try {
  auto parsed = parse_arguments(words, task);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  auto& arguments = std::get<Arguments>(parsed);
  if (task != nullptr && task->has_built())
    arguments.environment = own_environment_with(task->variables());
  Link link(arguments.destination);
  return arguments.starts_here() ? arguments.command(arguments, link) : forward(arguments, link);
} catch (const std::exception& exception) {
  return print_exception(exception);
}

int dispatch(const std::vector<std::string>& words) try {
  // These two are how counterctl starts itself on another machine.
  if (words == std::vector<std::string>{kServeWord}) return serve_client(execute);
  if (words.size() == 2 && words[0] == kNodeTaskWord) return execute_node_task(words[1]);
  return execute(words, nullptr);
} catch (const std::exception& exception) {
  return print_exception(exception);
}

}  // namespace
}  // namespace counters::client

int main(int argc, char** argv) {
  counters::prepare_process();
  const int status = counters::client::dispatch({argv + std::min(argc, 1), argv + argc});
  counters::client::raise_interruption();
  return status;
}
