// What the machine code of the executed functions shows, through objdump.
#pragma once

#include "profile/assembly/instructions.hpp"
#include "profile/costs/rows.hpp"

namespace counters::profile {

class Disassembly {
 public:
  /// Disassembles these functions, with few calls of objdump.
  Disassembly(const std::vector<const FunctionCost*>& function_costs, bool is_exact);

  /// Sets the side's loop, the hottest in `function_costs`, or else the reason.
  void show_loop(const std::vector<const FunctionCost*>& function_costs, double total,
                 v1::Profile::Side& side) const;
  /// The costs must be exact. It sets nothing if some of the code is unknown.
  void count_stack_accesses(const std::vector<const FunctionCost*>& function_costs,
                            v1::Profile::Cost& cost) const;

 private:
  std::vector<Instruction> list(const Module& module, const std::set<Range>& ranges);

  bool is_exact_;
  std::map<const Function*, std::vector<Instruction>> code_;
  std::string problem_;
};

}  // namespace counters::profile
