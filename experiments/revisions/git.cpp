#include "experiments/revisions/git.hpp"

#include <algorithm>
#include <functional>
#include <sstream>

#include "base/failure.hpp"

namespace counters::experiments {
namespace {

bool ties_to_repository(const std::string& variable) {
  return std::ranges::any_of(
      std::array{"GIT_DIR=", "GIT_WORK_TREE=", "GIT_INDEX_FILE=", "GIT_COMMON_DIR=", "GIT_PREFIX="},
      [&](const char* name) { return variable.starts_with(name); });
}

}  // namespace

std::optional<engine::ToolAnswer> try_git(const engine::Path& folder,
                                          const std::vector<std::string>& words,
                                          const std::vector<std::string>& variables) {
  // These options keep git from refreshing the index, from hooks and from a file system monitor.
  std::vector<std::string> arguments{
      "git", "--no-optional-locks",  "-C", folder,
      "-c",  "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"};
  arguments.insert(arguments.end(), words.begin(), words.end());
  std::vector<std::string> environment = engine::own_environment();
  leave_repository(environment);
  for (const std::string& variable : variables) engine::set_variable(environment, variable);
  return engine::ask_tool(std::move(arguments), std::move(environment));
}

std::string ask_git(const engine::Path& folder, const std::vector<std::string>& words,
                    const std::vector<std::string>& variables) {
  std::optional<engine::ToolAnswer> answer = try_git(folder, words, variables);
  if (!answer) throw Failure(Failure::kInvalid, "git is needed, and is not in PATH");
  if (!answer->succeeded)
    throw Failure(Failure::kInvalid, "git says: {}",
                  answer->errors.substr(0, answer->errors.find('\n')));
  if (answer->output.ends_with('\n')) answer->output.pop_back();
  return std::move(answer->output);
}

std::vector<std::string> parts_of(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

void leave_repository(std::vector<std::string>& environment) {
  std::erase_if(environment, ties_to_repository);
}

std::vector<std::string> own_repository_variables() {
  std::vector<std::string> variables = engine::own_environment();
  std::erase_if(variables, std::not_fn(ties_to_repository));
  return variables;
}

}  // namespace counters::experiments
