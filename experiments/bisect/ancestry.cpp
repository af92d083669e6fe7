#include "experiments/bisect/ancestry.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "experiments/revisions/git.hpp"

namespace counters::experiments {

std::vector<std::string> GitAncestry::chain(const std::string& first,
                                            const std::string& last) const {
  std::map<std::string, std::vector<std::string>> parents_of{{first, {}}};
  for (const std::string& line : parts_of(
           ask_git(top_, {"rev-list", "--parents", "--ancestry-path", last, "^" + first, "--"}),
           '\n')) {
    const std::vector<std::string> ids = parts_of(line, ' ');
    parents_of[ids.front()].assign(ids.begin() + 1, ids.end());
  }
  std::vector<std::string> commits{last};
  while (commits.back() != first) {
    const std::vector<std::string>& own = parents_of.at(commits.back());
    commits.push_back(*std::ranges::find_if(
        own, [&](const std::string& parent) { return parents_of.contains(parent); }));
  }
  std::ranges::reverse(commits);
  return commits;
}

std::vector<std::string> GitAncestry::parents(const std::string& commit) const {
  return parts_of(ask_git(top_, {"rev-parse", commit + "^@"}), '\n');
}

std::string GitAncestry::merge_base(const std::string& one, const std::string& other) const {
  const std::string output =
      try_git(top_, {"merge-base", one, other}).value_or(engine::ToolAnswer()).output;
  return output.substr(0, output.find('\n'));
}

std::uint32_t GitAncestry::count(const std::string& first, const std::string& last) const {
  return static_cast<std::uint32_t>(
      std::stoul(ask_git(top_, {"rev-list", "--count", last, "^" + first, "--"})));
}

std::string GitAncestry::subject(const std::string& commit) const {
  return shortened(
      printable(ask_git(top_, {"log", "-1", "--no-show-signature", "--format=%s", commit, "--"})),
      200);
}

}  // namespace counters::experiments
