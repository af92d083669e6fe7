// Reads a file's unwind tables through elfutils: how to get from a frame to its caller's.
#pragma once

#include <unordered_map>
#include <vector>

#include "profile/stacks/snapshot.hpp"
#include "profile/symbols/elf_file.hpp"

struct Dwarf_CFI_s;

namespace counters::profile {

/// A DWARF expression.
struct Expression {
  struct Operation {
    std::uint8_t code = 0;
    std::uint64_t first = 0, second = 0;
  };

  /// `frame_address` is DWARF's canonical frame address. Empty if the expression reads outside the
  /// snapshot, or has an operation that unwind tables do not use.
  std::optional<std::uint64_t> evaluate(const Registers& registers, std::uint64_t frame_address,
                                        const Snapshot& snapshot) const;

  std::vector<Operation> operations;
};

struct FrameRule {
  Expression frame_address;  ///< It is the caller's stack pointer.
  /// The caller's values of the registers that the function has saved.
  std::vector<std::pair<std::size_t, Expression>> saved;
  std::size_t return_register = 0;
  bool is_root = false;    ///< It has no caller.
  bool is_signal = false;  ///< Its caller was interrupted, and made no call.
};

class FrameRules {
 public:
  /// `file` must outlive this.
  explicit FrameRules(const ElfFile& file);

  /// Null if no table covers the address. Valid until the next call.
  const FrameRule* at(std::uint64_t address);

 private:
  Dwarf_CFI_s* debug_frame();

  const ElfFile& file_;
  std::unique_ptr<Dwarf_CFI_s, int (*)(Dwarf_CFI_s*)> eh_frame_;
  std::optional<Dwarf_CFI_s*> debug_frame_;
  std::unordered_map<std::uint64_t, std::optional<FrameRule>> known_;
};

}  // namespace counters::profile
