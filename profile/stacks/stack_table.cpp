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

bool StackTable::has_room_for(StackId caller, const Location& location) const {
  constexpr std::size_t kMostNodes = 2'000'000;  // About 100 MB.
  if (nodes_.size() < kMostNodes) return true;
  const auto place = location_ids_.find(location);
  return place != location_ids_.end() &&
         stack_ids_.contains(std::uint64_t{caller} << 32 | place->second);
}

}  // namespace counters::profile
