#include "loops.hpp"

#include <algorithm>

namespace counters::profile {
namespace {

using Edges = std::vector<std::vector<std::size_t>>;

std::optional<std::size_t> target_index(std::span<const Instruction> code,
                                        const Instruction& from) {
  if (!from.target || (from.flow != Instruction::kBranch && from.flow != Instruction::kJump))
    return std::nullopt;
  const auto found = std::ranges::lower_bound(code, *from.target, {}, &Instruction::address);
  if (found == code.end() || found->address != *from.target) return std::nullopt;
  return found - code.begin();
}

bool falls_through(const Instruction& instruction) {
  return instruction.flow != Instruction::kJump && instruction.flow != Instruction::kReturn;
}

std::vector<bool> reached_from(std::size_t start, const Edges& edges) {
  std::vector<bool> reached(edges.size());
  for (std::vector<std::size_t> open{start}; !open.empty();) {
    const std::size_t next = open.back();
    open.pop_back();
    if (reached[next]) continue;
    reached[next] = true;
    open.insert(open.end(), edges[next].begin(), edges[next].end());
  }
  return reached;
}

/// The indices on a path from the first instruction back to it. A backward jump to shared exit code
/// has none.
std::vector<std::size_t> cycle_in(std::span<const Instruction> code) {
  // One more node stands for the table of a computed jump, which may lead to any block.
  const std::size_t table = code.size();
  Edges forward(table + 1);
  Edges backward(table + 1);
  const auto link = [&](std::size_t from, std::size_t to) {
    forward[from].push_back(to);
    backward[to].push_back(from);
  };
  for (std::size_t index = 0; index < table; ++index) {
    const Instruction& each = code[index];
    if (index + 1 < table) link(falls_through(each) ? index : table, index + 1);
    if (const auto target = target_index(code, each)) link(index, *target);
    if (each.flow == Instruction::kJump && !each.target) link(index, table);
  }
  const std::vector<bool> from_head = reached_from(0, forward);
  const std::vector<bool> to_head = reached_from(0, backward);
  std::vector<std::size_t> cycle;
  for (std::size_t index = 0; index < table; ++index) {
    if (from_head[index] && to_head[index]) cycle.push_back(index);
  }
  if (cycle.size() == 1 && table > 1) cycle.clear();
  return cycle;
}

}  // namespace

Loop hottest_loop(std::span<const Instruction> function,
                  const std::map<std::uint64_t, double>& costs) {
  std::map<std::size_t, std::size_t> lengths;  // By the head, up to the last branch to it.
  for (std::size_t index = 0; index < function.size(); ++index) {
    const auto head = target_index(function, function[index]);
    if (head && *head <= index) lengths[*head] = index - *head + 1;
  }
  std::vector<std::pair<std::size_t, std::size_t>> inner_first(lengths.begin(), lengths.end());
  std::ranges::stable_sort(inner_first, {}, [](const auto& each) { return each.second; });
  std::map<std::uint64_t, double> unclaimed = costs;
  Loop hottest;
  for (const auto& [head, length] : inner_first) {
    const std::vector<std::size_t> cycle = cycle_in(function.subspan(head, length));
    double own_cost = 0;
    for (const std::size_t index : cycle) {
      if (auto cost = unclaimed.extract(function[head + index].address)) own_cost += cost.mapped();
    }
    if (own_cost <= hottest.own_cost) continue;
    hottest = {{}, own_cost};
    for (const std::size_t index : cycle) hottest.body.push_back(function[head + index]);
  }
  return hottest;
}

v1::Profile::Loop::Mix mix_of(std::span<const Instruction> body) {
  const auto count = [&](auto is_counted) {
    return static_cast<std::uint32_t>(std::ranges::count_if(body, is_counted));
  };
  v1::Profile::Loop::Mix mix;
  mix.set_instructions(static_cast<std::uint32_t>(body.size()));
  mix.set_vector_instructions(count(&Instruction::is_vector));
  mix.set_stack_loads(count(&Instruction::loads_stack));
  mix.set_stack_stores(count(&Instruction::stores_stack));
  mix.set_branches(count([](const Instruction& each) {
    return each.flow == Instruction::kBranch || each.flow == Instruction::kJump;
  }));
  mix.set_calls(count([](const Instruction& each) { return each.flow == Instruction::kCall; }));
  for (const Instruction& each : body) {
    if (each.vector_bits > mix.vector_bits()) mix.set_vector_bits(each.vector_bits);
  }
  return mix;
}

}  // namespace counters::profile
