// Disassembles the executed functions with objdump, to show hot loops and count stack accesses.
#pragma once

#include "profile/assembly/instructions.hpp"
#include "profile/costs/rows.hpp"

namespace counters::profile {

class Disassembly {
 public:
  /// Disassembles these functions, with few calls of objdump.
  Disassembly(const std::vector<const FunctionCost*>& function_costs, bool is_exact);

  /// Sets the loop of `side` to the hottest loop in these functions, or records why there is none.
  void show_loop(const std::vector<const FunctionCost*>& function_costs, double total,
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

}  // namespace counters::profile
