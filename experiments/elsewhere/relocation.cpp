#include "experiments/elsewhere/relocation.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "base/command_line.hpp"
#include "engine/workloads/command/command_plan.hpp"

namespace counters::experiments {
namespace {

void move_text(std::string& text, const std::string& from, const std::string& to) {
  if (text == from)
    text = to;
  else
    boost::replace_all(text, from + "/", to + "/");
}

void move_command(v1::Command& command, const std::string& from, const std::string& to) {
  for (std::string& argument : *command.mutable_arguments()) move_text(argument, from, to);
  move_text(*command.mutable_directory(), from, to);
  move_text(*command.mutable_input(), from, to);
  if (command.has_setup()) move_command(*command.mutable_setup(), from, to);
  if (command.has_prepare()) move_command(*command.mutable_prepare(), from, to);
  if (command.has_cleanup()) move_command(*command.mutable_cleanup(), from, to);
}

}  // namespace

std::vector<v1::RunSpec*> benchmarks_of(v1::RunSpec& spec) {
  if (spec.has_command()) return {&spec};
  if (!spec.has_suite()) return {};
  auto& all = *spec.mutable_suite()->mutable_benchmarks();
  return {all.pointer_begin(), all.pointer_end()};
}

void keep_keys(v1::RunSpec& spec, const std::string& folder, const std::string& usual) {
  for (v1::RunSpec* benchmark : benchmarks_of(spec)) {
    v1::RunSpec as_usual = *benchmark;
    move_text(*as_usual.mutable_command()->mutable_directory(), folder, usual);
    for (v1::Command& command : *benchmark->mutable_command()->mutable_commands()) {
      if (!command.key().empty()) {
        boost::replace_all(*command.mutable_key(), quote_argument(folder), quote_argument(usual));
      } else if (command.name().empty()) {
        v1::CommandSpec& alone = *as_usual.mutable_command();
        alone.clear_compare();
        alone.clear_commands();
        *alone.add_commands() = command;
        command.set_key(engine::CommandPlan(as_usual).cases().front().key());
      }
    }
  }
}

void relocate(v1::RunSpec& spec, const std::string& from, const std::string& to) {
  for (v1::RunSpec* benchmark : benchmarks_of(spec)) {
    v1::CommandSpec& workload = *benchmark->mutable_command();
    move_text(*workload.mutable_directory(), from, to);
    move_text(*workload.mutable_input(), from, to);
    for (v1::Command& command : *workload.mutable_commands()) move_command(command, from, to);
  }
}

}  // namespace counters::experiments
