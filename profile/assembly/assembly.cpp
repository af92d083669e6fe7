#include "profile/assembly/assembly.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "engine/process/tool.hpp"
#include "profile/assembly/loops.hpp"

namespace counters::profile {
namespace {

constexpr std::size_t kSearchedFunctions = 12;
constexpr std::size_t kMostLines = 40;
constexpr std::size_t kMostInstructions = 10;
/// Disassembling a gap of up to this many bytes is quicker than starting objdump again.
constexpr std::uint64_t kLongestGap = 16 << 10;

std::vector<Range> joined(const std::set<Range>& ranges) {
  std::vector<Range> stretches;
  for (const Range& range : ranges) {
    if (stretches.empty() || range.start > stretches.back().end + kLongestGap)
      stretches.push_back(range);
    stretches.back().end = std::max(stretches.back().end, range.end);
  }
  return stretches;
}

double cost_at(const FunctionCost& function_cost, const Instruction& instruction) {
  const auto found = function_cost.by_address.find(instruction.address);
  return found == function_cost.by_address.end() ? 0 : found->second;
}

double cost_of(const FunctionCost& function_cost, std::span<const Instruction> code) {
  double cost = 0;
  for (const Instruction& instruction : code) cost += cost_at(function_cost, instruction);
  return cost;
}

std::span<const Instruction> costliest_stretch(const FunctionCost& function_cost,
                                               std::span<const Instruction> body) {
  std::span<const Instruction> best = body.first(std::min(body.size(), kMostLines));
  for (std::size_t first = 1; first + kMostLines <= body.size(); ++first) {
    const auto stretch = body.subspan(first, kMostLines);
    if (cost_of(function_cost, stretch) > cost_of(function_cost, best)) best = stretch;
  }
  return best;
}

class Disassembly {
 public:
  /// Disassembles these functions, with few calls of objdump.
  Disassembly(const std::vector<const FunctionCost*>& function_costs, bool is_exact);

  /// Sets the loop of `side` to the hottest loop in these functions, or records why there is none.
  void show_loop(const std::vector<const FunctionCost*>& function_costs, double total,
                 v1::Profile::Side& side) const;
  void show_instructions(const std::vector<const FunctionCost*>& function_costs,
                         v1::Profile::Side& side) const;
  /// Sets the stack loads and stores in `cost`. Requires exact instruction counts. Sets nothing if
  /// one of the functions could not be disassembled.
  void count_stack_accesses(const std::vector<const FunctionCost*>& function_costs,
                            v1::Profile::Cost& cost) const;

 private:
  std::vector<Instruction> list(const Module& module, const std::set<Range>& ranges);

  bool is_exact_;
  std::map<const Function*, std::vector<Instruction>> code_;
  std::string problem_;
};

v1::Profile::Loop::Line line_of(const Instruction& instruction) {
  v1::Profile::Loop::Line line;
  line.set_address(instruction.address);
  // A jump stays within the function, so drop the name of its target.
  const bool is_local = instruction.flow != Instruction::kCall;
  line.set_text(instruction.text.substr(0, is_local ? instruction.text.find(" <") : SIZE_MAX));
  return line;
}

Disassembly::Disassembly(const std::vector<const FunctionCost*>& function_costs, bool is_exact)
    : is_exact_(is_exact) {
  std::map<const Module*, std::set<const Function*>> wanted;
  for (const FunctionCost* function_cost : function_costs) {
    if (function_cost->module->is_file() && function_cost->module->file() != nullptr)
      wanted[function_cost->module].insert(function_cost->function);
  }
  for (const auto& [module, functions] : wanted) {
    std::set<Range> ranges;
    for (const Function* each : functions) ranges.insert(each->ranges.begin(), each->ranges.end());
    const std::vector<Instruction> all = list(*module, ranges);
    const auto from = [&](std::uint64_t address) {
      return std::ranges::lower_bound(all, address, {}, &Instruction::address);
    };
    for (const Function* function : functions) {
      std::vector<Instruction> code;
      for (const Range& range : function->ranges) {
        const auto first = code.insert(code.end(), from(range.start), from(range.end));
        if (first != code.end()) first->starts_part = true;
      }
      classify(code,
               module->file()->machine() == EM_X86_64 ? Architecture::kX86 : Architecture::kArm64);
      if (!code.empty()) code_[function] = std::move(code);
    }
  }
}

std::vector<Instruction> Disassembly::list(const Module& module, const std::set<Range>& ranges) {
  const int machine = module.file()->machine();
  if (machine != EM_X86_64 && machine != EM_AARCH64) {
    problem_ = module.name() + " is neither x86-64 nor arm64 code";
    return {};
  }
  std::vector<Instruction> all;
  for (const Range& stretch : joined(ranges)) {
    const auto answer = engine::ask_tool(
        {"objdump", "--disassemble", "--demangle", "--wide", "--no-show-raw-insn",
         machine == EM_X86_64 ? "-Mintel" : "-Maliases",
         fmt::format("--start-address={:#x}", stretch.start),
         fmt::format("--stop-address={:#x}", stretch.end), module.file()->readable_path()});
    if (!answer || !answer->succeeded) {
      problem_ = answer ? "objdump failed: " +
                              printable(answer->errors.substr(0, answer->errors.find('\n')))
                        : "objdump is not in PATH; install it, as with apt install binutils";
      return {};
    }
    std::ranges::move(parse_listing(answer->output), std::back_inserter(all));
  }
  std::ranges::stable_sort(all, {}, &Instruction::address);
  return all;
}

void Disassembly::show_loop(const std::vector<const FunctionCost*>& function_costs, double total,
                            v1::Profile::Side& side) const {
  Loop hottest;
  const FunctionCost* owner = nullptr;
  for (const FunctionCost* function_cost : function_costs) {
    if (!code_.contains(function_cost->function)) continue;
    Loop loop = hottest_loop(code_.at(function_cost->function), function_cost->by_address);
    if (loop.own_cost <= hottest.own_cost) continue;
    hottest = std::move(loop);
    owner = function_cost;
  }
  if (owner == nullptr) {
    side.set_no_loop(problem_.empty() ? "its hottest functions spend nothing in one" : problem_);
    return;
  }
  v1::Profile::Loop& shown = *side.mutable_loop();
  shown.set_function(owner->function->names.front().full);
  shown.set_module(owner->module->name());
  shown.set_value(cost_of(*owner, hottest.body));
  shown.set_share(shown.value() / total);
  *shown.mutable_mix() = mix_of(hottest.body);
  for (const Instruction& instruction : costliest_stretch(*owner, hottest.body)) {
    v1::Profile::Loop::Line& line = *shown.add_lines() = line_of(instruction);
    const double cost = cost_at(*owner, instruction);
    if (cost > 0 || is_exact_) line.set_value(cost);
  }
}

void Disassembly::show_instructions(const std::vector<const FunctionCost*>& function_costs,
                                    v1::Profile::Side& side) const {
  std::vector<v1::Profile::Loop::Line> lines;
  for (const FunctionCost* function_cost : function_costs) {
    if (!code_.contains(function_cost->function)) continue;
    for (const Instruction& instruction : code_.at(function_cost->function)) {
      if (cost_at(*function_cost, instruction) == 0) continue;
      v1::Profile::Loop::Line& line = lines.emplace_back(line_of(instruction));
      line.set_value(cost_at(*function_cost, instruction));
      line.set_function(function_cost->function->names.front().full);
    }
  }
  std::ranges::stable_sort(lines, std::greater(), &v1::Profile::Loop::Line::value);
  lines.resize(std::min(lines.size(), kMostInstructions));
  side.mutable_instructions()->Add(lines.begin(), lines.end());
}

void Disassembly::count_stack_accesses(const std::vector<const FunctionCost*>& function_costs,
                                       v1::Profile::Cost& cost) const {
  std::uint64_t loads = 0;
  std::uint64_t stores = 0;
  for (const FunctionCost* function_cost : function_costs) {
    if (!code_.contains(function_cost->function)) return;
    for (const Instruction& instruction : code_.at(function_cost->function)) {
      const auto count = static_cast<std::uint64_t>(cost_at(*function_cost, instruction));
      loads += instruction.loads_stack ? count : 0;
      stores += instruction.stores_stack ? count : 0;
    }
  }
  cost.set_stack_loads(loads);
  cost.set_stack_stores(stores);
}

}  // namespace

void add_assembly(const std::vector<std::vector<FunctionCost>>& sides,
                  std::span<const Row* const> listed, const Options& options,
                  v1::Profile& profile) {
  const bool is_exact = profile.source() == v1::SIMULATED;
  std::vector<std::vector<const FunctionCost*>> hottest(sides.size());
  std::vector<const FunctionCost*> needed;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const FunctionCost& each : sides[side]) {
      if (hottest[side].size() < kSearchedFunctions && each.cost > 0 && each.module->is_file() &&
          is_wanted(*each.function, options)) {
        needed.push_back(hottest[side].emplace_back(&each));
      }
    }
    for (const Row* row : listed) {
      if (is_exact) std::ranges::copy(row->sides[side].function_costs, std::back_inserter(needed));
    }
  }
  const Disassembly disassembly(needed, is_exact);
  for (int side = 0; side < profile.sides_size(); ++side) {
    double sum = 0;
    for (const FunctionCost& each : sides[side]) sum += each.cost;
    disassembly.show_loop(hottest[side], sum, *profile.mutable_sides(side));
    if (!is_exact) disassembly.show_instructions(hottest[side], *profile.mutable_sides(side));
    for (int row = 0; is_exact && row < profile.functions_size(); ++row) {
      disassembly.count_stack_accesses(listed[row]->sides[side].function_costs,
                                       *profile.mutable_functions(row)->mutable_costs(side));
    }
  }
}

}  // namespace counters::profile
