#include "profile/assembly/loops.hpp"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <set>

namespace counters::profile {
namespace {

/// Control-flow edges between instructions, as pairs of indices.
using Edges = std::vector<std::pair<std::size_t, std::size_t>>;
using Nodes = std::set<std::size_t>;

std::optional<std::size_t> target_index(std::span<const Instruction> code,
                                        const Instruction& from) {
  if (!from.target || (from.flow != Instruction::kBranch && from.flow != Instruction::kJump))
    return std::nullopt;
  const auto found = std::ranges::lower_bound(code, *from.target, {}, &Instruction::address);
  if (found == code.end() || found->address != *from.target) return std::nullopt;
  return found - code.begin();
}

bool falls_through(const Instruction& each) {
  return each.flow != Instruction::kJump && each.flow != Instruction::kReturn &&
         !each.never_returns;
}

/// The function's control-flow graph. One extra node, after the last instruction, stands for all
/// jump tables: indirect jumps lead to it, and it leads to every block that nothing else reaches.
Edges edges_of(std::span<const Instruction> code) {
  const std::size_t table = code.size();
  Edges edges;
  Nodes targets;
  for (std::size_t index = 0; index < table; ++index) {
    if (const auto target = target_index(code, code[index])) {
      edges.emplace_back(index, *target);
      targets.insert(*target);
    }
    if (code[index].flow == Instruction::kJump && !code[index].target)
      edges.emplace_back(index, table);
  }
  bool is_reached = false;  // Whether the previous instruction falls through to this one.
  for (std::size_t index = 0; index < table; ++index) {
    const bool is_start = index == 0 || code[index].starts_part;
    if (is_reached && !is_start) edges.emplace_back(index - 1, index);
    if (!is_reached && !is_start && !targets.contains(index)) {
      if (code[index].is_nop) continue;  // Padding.
      edges.emplace_back(table, index);
    }
    is_reached = falls_through(code[index]);
  }
  return edges;
}

/// All loops, outer ones first. A loop is a strongly connected component. Its inner loops are the
/// components that remain once the edges to its entries are cut.
std::vector<Nodes> loops_in(const Edges& all, std::size_t nodes) {
  std::vector<Nodes> loops;
  for (Edges edges = all; !edges.empty();) {
    std::vector<std::size_t> component(nodes);
    boost::strong_components(boost::adjacency_list<>(edges.begin(), edges.end(), nodes),
                             component.data());
    const auto crosses = [&](const auto& edge) {
      return component[edge.first] != component[edge.second];
    };
    Nodes entries;
    for (const auto& edge : all) {
      if (crosses(edge)) entries.insert(edge.second);
    }
    std::erase_if(edges, crosses);
    std::map<std::size_t, Nodes> found;
    for (const auto& [from, to] : edges) found[component[from]].insert(from);
    for (auto& [number, members] : found) {
      const auto is_entry = [&](std::size_t node) { return entries.contains(node); };
      if (std::ranges::none_of(members, is_entry)) entries.insert(*members.begin());
      loops.push_back(std::move(members));
    }
    std::erase_if(edges, [&](const auto& edge) { return entries.contains(edge.second); });
  }
  return loops;
}

}  // namespace

Loop hottest_loop(std::span<const Instruction> function,
                  const std::map<std::uint64_t, double>& costs) {
  std::vector<Nodes> inner_first = loops_in(edges_of(function), function.size() + 1);
  std::ranges::reverse(inner_first);
  std::map<std::uint64_t, double> unclaimed = costs;
  Loop hottest;
  for (Nodes& members : inner_first) {
    members.erase(function.size());
    double own_cost = 0;
    for (const std::size_t index : members) {
      if (auto cost = unclaimed.extract(function[index].address)) own_cost += cost.mapped();
    }
    if (own_cost <= hottest.own_cost) continue;
    hottest = {{}, own_cost};
    for (const std::size_t index : members) hottest.body.push_back(function[index]);
  }
  return hottest;
}

v1::Profile::Loop::Mix mix_of(std::span<const Instruction> body) {
  const auto count = [&](auto is_counted) {
    return static_cast<std::uint32_t>(std::ranges::count_if(body, is_counted));
  };
  v1::Profile::Loop::Mix mix;
  mix.set_instructions(static_cast<std::uint32_t>(body.size()));
  mix.set_stack_loads(count(&Instruction::loads_stack));
  mix.set_stack_stores(count(&Instruction::stores_stack));
  mix.set_branches(count([](const Instruction& each) {
    return each.flow == Instruction::kBranch || each.flow == Instruction::kJump;
  }));
  mix.set_calls(count([](const Instruction& each) { return each.flow == Instruction::kCall; }));
  if (count([](const Instruction& each) { return each.is_vector && !each.may_be_scalar; }) == 0)
    return mix;
  mix.set_vector_instructions(count(&Instruction::is_vector));
  for (const Instruction& each : body) {
    if (each.vector_bits > mix.vector_bits()) mix.set_vector_bits(each.vector_bits);
  }
  return mix;
}

}  // namespace counters::profile
