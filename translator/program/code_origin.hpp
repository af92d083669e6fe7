// What the translator knows about the memory that holds a piece of code.
#pragma once

#include "translator/ledger.hpp"

namespace counters::translator {

struct CodeOrigin {
  Address end = 0;  ///< The first address after it that is not executable.
  /// It can change without a system call, so its translation must check that it has not.
  bool is_volatile = false;
  std::uint32_t module = 0;  ///< From Counts::add_module().
  Address bias = 0;          ///< An address in the process, minus the same address in the module.
};

}  // namespace counters::translator
