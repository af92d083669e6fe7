#include "profile/costs/breakdowns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "profile/costs/call_paths.hpp"

namespace counters::profile {
namespace {

template <typename Key>
const std::pair<const Key, double>* largest_of(const std::map<Key, double>& sums) {
  const auto found = std::ranges::max_element(sums, {}, &std::pair<const Key, double>::second);
  return found != sums.end() ? &*found : nullptr;
}

void add_times(const v1::Profile::Thread& from, double factor, v1::Profile::Thread& to) {
  to.set_process(from.process());
  if (from.has_pid()) to.set_pid(from.pid());
  to.set_running(to.running() + from.running() * factor);
  to.set_sleeping(to.sleeping() + from.sleeping() * factor);
  to.set_waiting_for_core(to.waiting_for_core() + from.waiting_for_core() * factor);
}

v1::Profile::Thread describe_thread(const RecordedThread& recorded, double rounds,
                                    StackNamer& namer, const std::deque<Row>& rows) {
  v1::Profile::Thread thread;
  thread.set_name(recorded.times.name());
  if (recorded.times.has_tid()) thread.set_tid(recorded.times.tid());
  add_times(recorded.times, 1 / rounds, thread);
  std::map<RowId, double> functions;
  for (const auto& [stack, cost] : recorded.costs) {
    if (cost.samples > 0) functions[namer.innermost_steps(stack).front().row] += cost.sum();
  }
  if (const auto* hottest = largest_of(functions)) thread.set_hottest(rows[hottest->first].name);
  std::map<Frames, double> waits;
  for (const auto& [stack, time] : recorded.waits)
    waits[without_recursion(namer.frames_of(stack))] += time;
  if (const auto* longest = largest_of(waits); longest != nullptr && longest->first.size() > 1) {
    for (const RowId frame : longest->first) thread.add_waited_in(rows[frame].name);
    thread.set_waited(longest->second / rounds);
  }
  return thread;
}

/// Sets the errors of the paths from the roots, and of those from the leaves.
void add_compared_paths(std::span<const NamedStack> stacks, std::size_t rounds, CallGraph& graph) {
  ComparedPaths first = find_compared_paths(stacks, Direction::kCallersFirst);
  ComparedPaths last = find_compared_paths(stacks, Direction::kCallersLast);
  const Estimator estimator(rounds, kFewestComparisons + first.distinct + last.distinct);
  for (ComparedPaths* found : {&first, &last}) {
    for (std::size_t index = 0; index < found->paths.size(); ++index)
      found->paths[index].error =
          estimator.difference(found->costs[index][0], found->costs[index][1]).error;
  }
  graph.callers_first = std::move(first.paths);
  graph.callers_last = std::move(last.paths);
}

}  // namespace

void add_threads(const Recording& recording, StackNamer& namer, const std::deque<Row>& rows,
                 v1::Profile& profile) {
  const auto rounds = static_cast<double>(recording.rounds());
  for (int index = 0; index < profile.sides_size(); ++index) {
    v1::Profile::Side& side = *profile.mutable_sides(index);
    std::map<std::string, v1::Profile::Thread*> processes;
    double idle = 0;
    for (const RecordedThread& recorded : recording.sides[index].threads) {
      const v1::Profile::Thread& thread = *side.add_threads() =
          describe_thread(recorded, rounds, namer, rows);
      v1::Profile::Thread*& process = processes[thread.process()];
      if (process == nullptr) process = side.add_processes();
      add_times(thread, 1, *process);
      for (const auto& [stack, cost] : recorded.costs) idle += cost.samples == 0 ? cost.sum() : 0;
    }
    side.set_idle(idle / rounds);
  }
}

std::vector<SourceLine> find_source_lines(const Recording& recording, StackNamer& namer,
                                          const std::deque<Row>& rows) {
  std::map<std::tuple<RowId, std::string_view, std::uint32_t>, SourceLine> lines;
  for (std::size_t side = 0; side < recording.sides.size(); ++side) {
    for (const RecordedThread& thread : recording.sides[side].threads) {
      for (const auto& [stack, cost] : thread.costs) {
        const std::vector<Step>& steps = namer.innermost_steps(stack);
        const Step& step = steps.back();
        const auto is_wanted = [&](const Step& each) { return rows[each.row].is_wanted; };
        if (step.file == nullptr || step.line == 0 || std::ranges::none_of(steps, is_wanted))
          continue;
        const std::string_view path = step.file;
        SourceLine& line = lines[{step.row, path.substr(path.rfind('/') + 1), step.line}];
        if (line.file.empty()) line = {step.row, printable(path), step.line};
        line.costs.at(side).add(cost);
      }
    }
  }
  std::vector<SourceLine> all;
  all.reserve(lines.size());
  for (auto& [key, line] : lines) all.push_back(std::move(line));
  return all;
}

CallGraph make_call_graph(const Recording& recording, StackNamer& namer, RowTable& rows,
                          bool by_thread) {
  CallGraph graph;
  std::map<std::pair<Frames, std::vector<std::uint32_t>>, SideCosts> sums;
  std::unordered_map<RowId, std::uint32_t> indices;
  const auto add = [&](const std::vector<Step>& steps, std::size_t side, const CostSamples& cost) {
    std::pair<Frames, std::vector<std::uint32_t>> key;
    for (const Step& step : steps) {
      const auto [index, is_new] = indices.try_emplace(step.row, graph.frames.size());
      if (is_new) {
        const Row& row = rows.rows()[step.row];
        const std::set<std::string>& modules = row.sides[side].modules;
        graph.frames.push_back({row.name, modules.empty() ? "" : *modules.begin(),
                                step.file != nullptr ? printable(step.file) : "", row.is_inlined});
      }
      key.first.push_back(index->second);
      key.second.push_back(step.line);
    }
    sums[std::move(key)].at(side).add(cost);
  };
  for (std::size_t side = 0; side < recording.sides.size(); ++side) {
    const RecordedSide& own = recording.sides[side];
    for (const RecordedThread& thread : own.threads) {
      const Step label{
          rows.row_of_label(fmt::format("[{}: {}]", thread.times.process(), thread.times.name()))};
      for (const auto& [stack, cost] : thread.costs) {
        std::vector<Step> steps = namer.steps_of(stack);
        if (by_thread) steps.insert(steps.begin(), label);
        add(steps, side, cost);
      }
    }
    if (!own.not_sampled.is_empty()) add({{rows.row_of_label(kNotSampled)}}, side, own.not_sampled);
  }
  const bool has_errors = recording.sides.size() > 1 && !recording.is_exact();
  std::vector<NamedStack> compared;
  for (auto& [key, costs] : sums) {
    CallGraph::Stack& stack = graph.stacks.emplace_back(CallGraph::Stack{key.first, key.second});
    for (std::size_t side = 0; side < recording.sides.size(); ++side)
      stack.values.push_back(costs.at(side).sum() / static_cast<double>(recording.rounds()));
    if (!has_errors) continue;
    if (compared.empty() || compared.back().frames != key.first) compared.push_back({key.first});
    add_costs(costs, compared.back().costs);
  }
  if (has_errors) add_compared_paths(compared, recording.rounds(), graph);
  return graph;
}

}  // namespace counters::profile
