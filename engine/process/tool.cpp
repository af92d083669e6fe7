#include "engine/process/tool.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/descriptor.hpp"

namespace counters::engine {
namespace {

std::string contents_of(const Descriptor& file) {
  std::string bytes(std::max<off_t>(lseek(file.get(), 0, SEEK_END), 0), '\0');
  bytes.resize(std::max<ssize_t>(pread(file.get(), bytes.data(), bytes.size(), 0), 0));
  return bytes;
}

}  // namespace

std::optional<ToolAnswer> ask_tool(std::vector<std::string> arguments,
                                   std::vector<std::string> environment, Session session) {
  const Descriptor output(memfd_create("output", MFD_CLOEXEC));
  const Descriptor errors(memfd_create("errors", MFD_CLOEXEC));
  set_variable(environment, "LC_ALL=C");
  const auto [pid, error] = spawn(std::move(arguments), std::move(environment),
                                  {-1, output.get(), errors.get()}, session);
  int status = 0;
  if (error != 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) != pid) return std::nullopt;
  return ToolAnswer{status == 0, contents_of(output), contents_of(errors)};
}

void set_variable(std::vector<std::string>& environment, const std::string& assignment) {
  const std::string prefix = assignment.substr(0, assignment.find('=')) + "=";
  std::erase_if(environment, [&](const std::string& each) { return each.starts_with(prefix); });
  environment.push_back(assignment);
}

std::optional<std::string> find_variable(const std::vector<std::string>& environment,
                                         const std::string& name) {
  const std::string prefix = name + "=";
  std::optional<std::string> value;
  for (const std::string& each : environment) {
    if (each.starts_with(prefix)) value = each.substr(prefix.size());
  }
  return value;
}

}  // namespace counters::engine
