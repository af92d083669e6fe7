#include "profile/stacks/stack_table.hpp"

namespace counters::profile {

std::size_t StackTable::Hash::operator()(const Location& location) const {
  return std::hash<Module*>()(location.module) * 31 + location.address + location.owner;
}

StackId StackTable::push(StackId caller, const Location& location) {
  const auto [place, is_new_place] =
      location_ids_.try_emplace(location, static_cast<LocationId>(locations_.size()));
  if (is_new_place) locations_.push_back(location);
  const auto [stack, is_new] = stack_ids_.try_emplace(std::uint64_t{caller} << 32 | place->second,
                                                      static_cast<StackId>(nodes_.size()));
  if (is_new) nodes_.emplace_back(caller, place->second);
  return stack->second;
}

bool StackTable::is_full() const {
  constexpr std::size_t kMostNodes = 4'000'000;  // About 200 MB.
  return nodes_.size() >= kMostNodes;
}

}  // namespace counters::profile
