#include "profile/costs/named_stacks.hpp"

#include <algorithm>

namespace counters::profile {
namespace {

/// Go's unwind tables do not say where a stack ends, so the names have to. What seems to call these
/// functions is stale data.
StackNamer::Role role_in_go(std::string_view name) {
  if (!name.starts_with("runtime.")) return StackNamer::Role::kPlain;
  name = name.substr(8, name.find('.', 8) - 8);
  if (name == "goexit" || name == "mstart" || name == "rt0_go") return StackNamer::Role::kRoot;
  return name == "systemstack" || name == "mcall" || name == "morestack" || name == "asmcgocall"
             ? StackNamer::Role::kSwitchesStacks
             : StackNamer::Role::kPlain;
}

}  // namespace

StackNamer::StackNamer(const Recording& recording, RowTable& rows, bool with_sources)
    : recording_(recording),
      rows_(rows),
      with_sources_(with_sources),
      cut_(rows.row_of_label(kStackCut)),
      steps_(recording.stacks.locations().size()),
      roles_(steps_.size()) {}

const std::vector<Step>& StackNamer::innermost_steps(StackId stack) {
  const LocationId id = recording_.stacks.innermost(stack);
  std::vector<Step>& steps = steps_[id];
  if (!steps.empty()) return steps;
  const Location& location = recording_.stacks.locations()[id];
  Module& module = *location.module;
  const Function& function = module.function_at(location.address);
  roles_[id] = role_in_go(function.names.front().full);
  for (const SourceFrame& frame :
       with_sources_ ? module.source_at(location.address) : std::vector<SourceFrame>(1)) {
    steps.push_back({frame.inlined != nullptr ? rows_.row_of_inlined(module, *frame.inlined)
                                              : rows_.row_of(module, function),
                     frame.file, frame.line});
  }
  return steps;
}

std::vector<Step> StackNamer::steps_of(StackId stack) {
  const StackTable& stacks = recording_.stacks;
  std::vector<Step> steps;
  for (; stack != kEmptyStack; stack = stacks.caller(stack)) {
    const std::vector<Step>& own = innermost_steps(stack);
    steps.insert(steps.end(), own.rbegin(), own.rend());
    const Role role = roles_[stacks.innermost(stack)];
    if (role == Role::kSwitchesStacks) steps.push_back({cut_});
    if (role != Role::kPlain) break;
  }
  std::ranges::reverse(steps);
  return steps;
}

Frames StackNamer::frames_of(StackId stack) {
  Frames frames;
  for (const Step& step : steps_of(stack)) frames.push_back(step.row);
  return frames;
}

std::vector<NamedStack> StackNamer::named_stacks() {
  std::map<Frames, SideCosts> sums;
  for (std::size_t side = 0; side < recording_.sides.size(); ++side) {
    const RecordedSide& own = recording_.sides[side];
    for (const RecordedThread& thread : own.threads) {
      for (const auto& [stack, cost] : thread.costs) sums[frames_of(stack)].at(side).add(cost);
    }
    if (!own.not_sampled.is_empty())
      sums[{rows_.row_of_label(kNotSampled)}].at(side).add(own.not_sampled);
  }
  std::vector<NamedStack> stacks;
  stacks.reserve(sums.size());
  while (!sums.empty()) {
    auto each = sums.extract(sums.begin());
    stacks.push_back({std::move(each.key()), std::move(each.mapped())});
  }
  return stacks;
}

}  // namespace counters::profile
