// What a process has mapped for execution.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

#include "profile/symbols/symbols.hpp"

namespace counters::profile {

struct Mapping {
  /// Whether it is generated code, or other code that no ELF file describes.
  bool is_anonymous() const;

  Range range;
  std::uint64_t offset = 0, inode = 0;
  std::string path;  ///< As the kernel gives it.
  int process = 0;   ///< The one that made it, which may be an ancestor.
  std::chrono::system_clock::time_point time =
      std::chrono::system_clock::time_point::max();  ///< If known.
};

class AddressSpace {
 public:
  /// The kernel reports no unmapping, so a mapping replaces what it overlaps.
  void add(Mapping mapping);
  /// Null if there is none. Valid until the next add().
  const Mapping* find(std::uint64_t address) const;

 private:
  void split_at(std::uint64_t address);

  std::map<std::uint64_t, Mapping> by_start_;
};

}  // namespace counters::profile
