#include "engine/process/tool.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/descriptor.hpp"

namespace counters::engine {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t index = 0; index < strings.size(); ++index)
    pointers[index] = strings[index].data();
  return pointers;
}

std::string contents_of(const Descriptor& file) {
  std::string bytes(std::max<off_t>(lseek(file.get(), 0, SEEK_END), 0), '\0');
  bytes.resize(std::max<ssize_t>(pread(file.get(), bytes.data(), bytes.size(), 0), 0));
  return bytes;
}

}  // namespace

std::optional<ToolAnswer> ask_tool(std::vector<std::string> arguments) {
  const Descriptor output(memfd_create("output", MFD_CLOEXEC));
  const Descriptor errors(memfd_create("errors", MFD_CLOEXEC));
  std::vector<std::string> environment = own_environment();
  set_variable(environment, "LC_ALL=C");
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, output.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, errors.get(), STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, arguments.front().c_str(), &files, nullptr,
                                 pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&files);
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

std::vector<std::string> own_environment() {
  std::vector<std::string> environment;
  for (char** variable = environ; *variable != nullptr; ++variable)
    environment.emplace_back(*variable);
  return environment;
}

}  // namespace counters::engine
