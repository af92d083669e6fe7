// Where the functions of the C allocator lie: malloc and its relatives, found by name in each
// module.
#pragma once

#include <map>

#include "translator/program/elf_file.hpp"

namespace counters::translator {

class Allocators {
 public:
  /// Adds those that lie in [begin, end), where the file's code is mapped with this bias. Returns
  /// whether there were any.
  bool add(const ElfFile& file, Address bias, Address begin, Address end);
  void remove(Address begin, Address end);

  bool is_empty() const { return functions_.empty(); }
  bool is_entry(Address address) const { return functions_.contains(address); }
  /// 0 if there is none.
  Address next_entry_after(Address address) const;
  /// Whether a direct branch is one allocator function using another, as realloc uses malloc.
  bool is_inner_call(Address from, Address to) const;

 private:
  struct Function {
    Address end;
    /// The rest of a shared library calls it through a pointer, so that it can be replaced.
    bool is_in_library;
  };

  std::map<Address, Function> functions_;
};

}  // namespace counters::translator
