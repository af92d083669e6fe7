// What the program has mapped, as its system calls tell. The break and the main stack are known
// only once the program changes their protection.
#pragma once

#include <map>
#include <optional>

#include "translator/counts.hpp"
#include "translator/program/allocators.hpp"
#include "translator/program/code_origin.hpp"

namespace counters::translator {

struct Mapping {
  Address end;
  int protection;
  bool is_shared = false;
  std::uint32_t module = 0;
  Address bias = 0;
};

/// Ranges are of whole pages. Functions that return bool say whether the range held executable
/// memory, whose translations may now be wrong.
class AddressSpace {
 public:
  explicit AddressSpace(const Counts& counts) : counts_(counts) {}

  bool add(Address begin, const Mapping& mapping);
  /// Also finds the allocator in an executable mapping of an ELF file.
  bool add_file(Address begin, Mapping mapping, int descriptor, std::uint64_t offset);
  /// Costs by address will name `module` for it.
  void add_code(Address begin, Mapping mapping, const std::string& module);
  bool remove(Address begin, Address end);
  /// False also if the protection is what it was.
  bool protect(Address begin, Address end, int protection);
  bool has_code(Address begin, Address end) const;

  /// The start of the mapping that holds the address, and the mapping.
  std::optional<std::pair<Address, Mapping>> find(Address address) const;
  /// Nothing if the address is not executable.
  std::optional<CodeOrigin> origin_of(Address address) const;
  const Allocators& allocators() const { return allocators_; }

 private:
  void split_at(Address address);

  const Counts& counts_;
  std::map<Address, Mapping> mappings_;  ///< By their starts. They do not overlap.
  Allocators allocators_;
  int modules_with_allocator_ = 0;
};

}  // namespace counters::translator
