// Finds the translation of an address, and makes it if there is none. Use it under the process's
// lock.
#pragma once

#include "translator/code/trace_writer.hpp"
#include "translator/program/address_space.hpp"

namespace counters::translator {

class Translations {
 public:
  /// Make it before the program runs, while fs is the translator's.
  Translations(Cache& cache, const AddressSpace& space, const Counts& counts);

  /// If there is no code, `problem` says why: kCutOff stands for memory that is not executable.
  struct Found {
    Address code = 0;
    Instruction::Problem problem = Instruction::Problem::kNone;
  };
  /// The code for a thread that has the program's own state at the arrival's address. Also makes
  /// sure that the next such arrival need not leave the cache. Requires that the cache is not full.
  Found find(Arrival arrival);

 private:
  Instruction::Problem translate(Arrival arrival);

  Cache& cache_;
  const AddressSpace& space_;
  TraceReader reader_;
  TraceWriter writer_;
  Address own_fs_;
};

}  // namespace counters::translator
