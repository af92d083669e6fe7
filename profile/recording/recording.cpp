#include "profile/recording/recording.hpp"

#include <fmt/format.h>

namespace counters::profile {
namespace {

const Location& innermost_of(const StackTable& table, StackId stack) {
  return table.locations()[table.innermost(stack)];
}

bool is_python_function(const Location& location) {
  return !location.module->is_file() &&
         location.module->function_at(location.address).names.front().full.starts_with("py::");
}

/// A script may have "python" in its name too, but its functions are in no file's module.
bool is_of_interpreter(const Location& location) {
  return location.module->is_file() && location.module->name().find("python") != std::string::npos;
}

/// The stack without the interpreter's frames after its last Python function. They only lead to the
/// next one.
StackId without_interpreter(StackId stack, const StackTable& table) {
  StackId outer = stack;
  while (outer != kEmptyStack && is_of_interpreter(innermost_of(table, outer)))
    outer = table.caller(outer);
  return outer != kEmptyStack && is_python_function(innermost_of(table, outer)) ? outer : stack;
}

/// For each stack of the execution, its id in `table`.
std::vector<StackId> copy_stacks(const Execution& execution, StackTable& table, Module& cut) {
  const StackTable& own = execution.stacks;
  std::vector<StackId> ids(own.size(), kEmptyStack);
  std::vector<bool> is_python(own.size());
  for (StackId stack = 1; stack < own.size(); ++stack) {
    const bool is_generated = innermost_of(own, stack).module == nullptr;
    const Location& location =
        is_generated ? execution.named.at(own.innermost(stack)) : innermost_of(own, stack);
    StackId caller = ids[own.caller(stack)];
    is_python[stack] = is_generated && is_python_function(location);
    if (is_python[stack]) caller = without_interpreter(caller, table);
    // What a Python function's stub calls is the evaluator, whose time is that function's own.
    const bool is_evaluator = is_python[own.caller(stack)] && location.module->is_file();
    if (!is_evaluator && !table.has_room_for(caller, location))
      caller = table.push(kEmptyStack, {&cut});
    ids[stack] = is_evaluator ? caller : table.push(caller, location);
  }
  return ids;
}

/// Ids differ between executions, so namesakes are numbered in the order of their starts.
class ThreadLabels {
 public:
  std::pair<std::string, std::string> of(const ThreadTally& thread) {
    const auto [process, is_new] = processes_.try_emplace({thread.process, thread.process_name});
    if (is_new) process->second = numbered("", thread.process_name);
    return {process->second, numbered(process->second + '\0', thread.name)};
  }

 private:
  std::string numbered(const std::string& scope, const std::string& name) {
    const int use = ++uses_[scope + name];
    return use == 1 ? name : fmt::format("{} #{}", name, use);
  }

  std::map<std::pair<pid_t, std::string>, std::string> processes_;
  std::map<std::string, int> uses_;
};

}  // namespace

v1::Profile::Side& Recording::add_side(const std::string& name) {
  sides.emplace_back();
  v1::Profile::Side& side = *outline.add_sides();
  side.set_name(name);
  return side;
}

void Recording::add(int side, const Execution& execution) {
  const std::uint32_t round = outline.sides(side).executions();
  outline.mutable_sides(side)->set_executions(round + 1);
  const std::vector<StackId> ids = copy_stacks(execution, stacks, reader->modules.named(kStackCut));
  RecordedSide& own = sides[side];
  ThreadLabels labels;
  double placed = 0;
  for (const ThreadTally& tally : execution.threads) {
    const auto [index, is_new] =
        own.thread_indices.try_emplace(labels.of(tally), own.threads.size());
    RecordedThread& thread = is_new ? own.threads.emplace_back() : own.threads[index->second];
    v1::Profile::Thread& times = thread.times;
    times.set_process(index->first.first);
    times.set_name(index->first.second);
    if (outline.observed() && tally.process != 0) {
      times.set_pid(tally.process);
      times.set_tid(tally.thread);
    }
    times.set_running(times.running() + tally.running);
    times.set_sleeping(times.sleeping() + tally.sleeping);
    times.set_waiting_for_core(times.waiting_for_core() + tally.waiting_for_core);
    for (const auto& [stack, count] : tally.samples) {
      thread.costs[ids[stack]].add(round, count, execution.weight);
      placed += static_cast<double>(count) * execution.weight;
    }
    for (const auto& [stack, length] : tally.waits) {
      thread.waits[ids[stack]] += length.elapsed;
      if (length.idle > 0) thread.costs[ids[stack]].add_time(round, length.idle);
      placed += length.idle;
    }
  }
  if (is_exact()) return;
  // Samples may stand for a little more time than there was.
  const double wall = std::max(execution.wall, placed - execution.overlap);
  own.wall.add_time(round, wall);
  if (execution.overlap > 0) own.overlap.add_time(round, execution.overlap);
  if (const double left = wall + execution.overlap - placed; left > 0)
    own.not_sampled.add_time(round, left);
}

}  // namespace counters::profile
