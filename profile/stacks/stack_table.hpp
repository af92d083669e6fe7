// Call stacks, each stored once, as a tree of locations.
#pragma once

#include <unordered_map>
#include <vector>

#include "profile/symbols/module.hpp"

namespace counters::profile {

/// An instruction. That of a caller lies within its call.
struct Location {
  Module* module = nullptr;  ///< Null for generated code that has no name yet.
  std::uint64_t address = 0;
  std::uint32_t owner = 0;  ///< Without a module: the number that the recorder gave the process.

  bool operator==(const Location&) const = default;
};

using StackId = std::uint32_t;
using LocationId = std::uint32_t;
inline constexpr StackId kEmptyStack = 0;

class StackTable {
 public:
  /// The stack that results when `caller` calls `location`. Its id is higher than the caller's.
  StackId push(StackId caller, const Location& location);

  /// Whether that stack is known, or the table is within its limit of memory. Beyond the limit,
  /// only short stacks should be added.
  bool has_room_for(StackId caller, const Location& location) const;
  /// Ids are below this.
  std::size_t size() const { return nodes_.size(); }
  StackId caller(StackId stack) const { return nodes_[stack].first; }
  LocationId innermost(StackId stack) const { return nodes_[stack].second; }
  /// By their ids.
  const std::vector<Location>& locations() const { return locations_; }

 private:
  struct Hash {
    std::size_t operator()(const Location& location) const;
  };

  std::vector<std::pair<StackId, LocationId>> nodes_{{kEmptyStack, 0}};
  std::unordered_map<std::uint64_t, StackId> stack_ids_;
  std::vector<Location> locations_;
  std::unordered_map<Location, LocationId, Hash> location_ids_;
};

}  // namespace counters::profile
