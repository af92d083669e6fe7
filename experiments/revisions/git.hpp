// Asks git questions, in ways that write nothing to the repository.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/process/tool.hpp"

namespace counters::experiments {

/// Empty if git is not installed. `variables` are NAME=VALUE.
std::optional<engine::ToolAnswer> try_git(const engine::Path& folder,
                                          const std::vector<std::string>& words,
                                          const std::vector<std::string>& variables = {});
/// Returns the output without its last line break. Throws an INVALID Failure with git's message.
std::string ask_git(const engine::Path& folder, const std::vector<std::string>& words,
                    const std::vector<std::string>& variables = {});
/// The parts of `text` that `separator` ends, or that lie between two.
std::vector<std::string> parts_of(const std::string& text, char separator);

/// Removes the variables that tie git to one repository, as in a hook. With them, git in another
/// folder would still work on the user's.
void leave_repository(std::vector<std::string>& environment);
/// Those variables of this process. `try_git` and `ask_git` pass them on only if they are given.
std::vector<std::string> own_repository_variables();

}  // namespace counters::experiments
