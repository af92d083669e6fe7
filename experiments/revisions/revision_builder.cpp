#include "experiments/revisions/revision_builder.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "base/command_line.hpp"
#include "base/failure.hpp"
#include "experiments/builds/machine_code.hpp"
#include "experiments/revisions/checkout.hpp"
#include "experiments/revisions/git.hpp"
#include "proto/foreign_runs.hpp"

namespace counters::experiments {
namespace {

engine::Path out_of(const BuiltRevision& built) { return built.tree.parent_path() / "out"; }

/// Cargo's configuration may name one folder for all products, in which two trees would overwrite
/// each other's.
void give_cargo_own_folder(const BuiltRevision& built, v1::Command& command) {
  auto& words = *command.mutable_arguments();
  const auto verb = std::ranges::find_first_of(words, std::array{"bench", "run"});
  const bool has_folder = std::ranges::any_of(
      words, [](const std::string& each) { return each.starts_with("--target-dir"); });
  if (engine::Path(words[0]).filename() != "cargo" || verb == words.end() || has_folder) return;
  const auto after_verb = verb - words.begin() + 1;
  words.Add("--target-dir=" + (built.tree / "target").string());
  std::rotate(words.begin() + after_verb, words.end() - 1, words.end());
}

std::string side_name(const BuiltRevision& built) {
  return shortened(printable(built.name == kWorkTree ? "work tree" : built.name), 60);
}

}  // namespace

void keep_trees_apart(std::vector<std::string>& environment) {
  leave_repository(environment);
  std::erase_if(environment, [](const std::string& variable) {
    return std::ranges::any_of(
        std::array{"CARGO_TARGET_DIR=", "CARGO_BUILD_TARGET_DIR=", "CARGO_BUILD_BUILD_DIR="},
        [&](const char* name) { return variable.starts_with(name); });
  });
}

RevisionBuilder::RevisionBuilder(const engine::Path& folder, const std::string& build)
    : folder_(folder), repository_(folder) {
  if (build.empty()) return;
  build_.emplace(build, true);
  build_->expand({{"out", "out"}});  // Any other placeholder is refused now, before a checkout.
}

BuiltRevision RevisionBuilder::build(const std::string& name, const v1::CommandSpec& spec,
                                     const engine::CommandSetting& setting) {
  const engine::Path own = trees_.path() / fmt::format("{:04}", built_++);
  // Some builds take the project's name from its folder.
  BuiltRevision built{name, repository_.resolve(name), own / "tree" / repository_.top().filename()};
  for (const std::string& path :
       name == kWorkTree ? copy_work_tree(repository_.top(), built.tree)
                         : check_out_commit(repository_.top(), built.revision.commit(), built.tree))
    empty_submodules_.insert(quote_argument(path));
  if (name != kWorkTree) built.revision.set_dirty(false);
  try {
    if (build_)
      execute_build(build_->expand({{"out", out_of(built)}}), spec, within(built, folder_),
                    own / "log", setting);
  } catch (const Failure& failure) {
    if (failure.code() != Failure::kWorkload) throw;
    Failure named(failure.code(), "at {}, {}", side_name(built), failure.what());
    throw failure.of_command() != nullptr ? std::move(named).with(*failure.of_command()) : named;
  }
  return built;
}

std::optional<std::string> RevisionBuilder::warning() const {
  if (empty_submodules_.empty()) return std::nullopt;
  return fmt::format(
      "these submodules are not checked out, and stayed empty: {}; if they are needed, run git "
      "submodule update --init --recursive",
      fmt::join(empty_submodules_, ", "));
}

engine::Path RevisionBuilder::within(const BuiltRevision& built, const engine::Path& path) const {
  std::error_code error;
  // The folder may be reached through a link, as $PWD may be. A link that is the file itself stays.
  const engine::Path real = is_directory(path, error)
                                ? weakly_canonical(path, error)
                                : weakly_canonical(path.parent_path(), error) / path.filename();
  const engine::Path relative = real.lexically_relative(repository_.top());
  if (relative.empty() || *relative.begin() == "..") return path;
  return relative == "." ? built.tree : built.tree / relative;
}

v1::Command RevisionBuilder::moved(v1::Command command, const BuiltRevision& built,
                                   const v1::CommandSpec& spec) const {
  const bool is_shell_line = command.arguments_size() == 3 && command.arguments(0) == "/bin/sh";
  for (std::string& argument : *command.mutable_arguments()) {
    boost::replace_all(
        argument, "{out}",
        is_shell_line ? quote_argument(out_of(built).string()) : out_of(built).string());
    // With its absolute path, the user's own program would be measured on every side.
    std::error_code error;
    if (!argument.starts_with('/')) continue;
    const bool is_own_program =
        &argument == &command.arguments(0) && !is_symlink(engine::Path(argument), error);
    if (is_own_program || exists(within(built, argument), error))
      argument = within(built, argument);
  }
  give_cargo_own_folder(built, command);
  if (command.has_setup()) *command.mutable_setup() = moved(command.setup(), built, spec);
  if (command.has_prepare()) *command.mutable_prepare() = moved(command.prepare(), built, spec);
  if (command.has_cleanup()) *command.mutable_cleanup() = moved(command.cleanup(), built, spec);
  command.set_directory(
      within(built, command.directory().empty() ? spec.directory() : command.directory()));
  return command;
}

void RevisionBuilder::spread(v1::RunSpec& spec, const std::vector<BuiltRevision>& revisions) const {
  v1::CommandSpec& workload = *spec.mutable_command();
  v1::RunSpec alone = spec;
  alone.mutable_command()->clear_compare();
  const v1::Case own = engine::CommandPlan(alone).cases().front();
  const v1::Command original = workload.commands(0);
  const engine::Path folder =
      original.directory().empty() ? workload.directory() : original.directory();
  const std::string input = original.input().empty() ? workload.input() : original.input();
  workload.clear_commands();
  for (const BuiltRevision& built : revisions) {
    v1::Command& command = *workload.add_commands() = moved(original, built, workload);
    // All sides read the same input, which need not be tracked.
    std::error_code error;
    if (!input.empty() && exists(folder / input, error)) command.set_input(folder / input);
    command.set_name(workload.benchmark().empty()
                         ? side_name(built)
                         : fmt::format("{} [{}]", shortened(own.name(), 130), side_name(built)));
    command.set_key(&built == &revisions.back()
                        ? own.key()
                        : fmt::format("{} [side {}]", own.key(), workload.commands_size()));
    command.set_shown_as(own.parameters().at("command"));
    *command.mutable_revision() = built.revision;
  }
}

v1::RunSpec RevisionBuilder::compare(v1::RunSpec spec,
                                     const std::vector<BuiltRevision>& revisions) const {
  if (spec.has_command()) {
    spread(spec, revisions);
    return spec;
  }
  for (v1::RunSpec& benchmark : *spec.mutable_suite()->mutable_benchmarks())
    spread(benchmark, revisions);
  for (const BuiltRevision& built : revisions) spec.mutable_suite()->add_sides(side_name(built));
  return spec;
}

std::string RevisionBuilder::identity(const v1::CommandSpec& spec,
                                      const BuiltRevision& built) const {
  const v1::Command command = moved(spec.commands(0), built, spec);
  const engine::Path folder = command.directory();
  const engine::Path program = (folder / command.arguments(0)).lexically_normal();
  const bool was_built = program.string().starts_with(built.tree.parent_path().string() + "/");
  const std::optional<std::string> code =
      was_built ? digest_of_tree_code(program, built.tree) : std::nullopt;
  if (!code) return ask_git(repository_.top(), {"rev-parse", built.revision.commit() + "^{tree}"});
  std::string text = *code;
  for (int index = 1; index < command.arguments_size(); ++index) {
    const std::string& argument = command.arguments(index);
    const engine::Path file = folder / argument.substr(argument.find('=') + 1);
    std::error_code error;
    if (is_regular_file(file, error) && file.string().starts_with(built.tree.string()))
      text += digest_of_bytes(file);
  }
  return id_from(text);
}

}  // namespace counters::experiments
