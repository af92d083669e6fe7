#include "profile/stacks/address_space.hpp"

namespace counters::profile {

bool Mapping::is_anonymous() const {
  if (path == "[vdso]") return false;
  return !path.starts_with('/') || path.starts_with("//") || path.starts_with("/memfd:") ||
         path.starts_with("/dev/zero") || path.starts_with("/anon_hugepage");
}

void AddressSpace::split_at(std::uint64_t address) {
  const Mapping* whole = find(address);
  if (whole == nullptr || whole->range.start == address) return;
  Mapping upper = *whole;
  by_start_[upper.range.start].range.end = address;
  upper.offset += address - upper.range.start;
  upper.range.start = address;
  by_start_[address] = std::move(upper);
}

void AddressSpace::add(Mapping mapping) {
  const auto [start, end] = mapping.range;
  if (start >= end) return;
  split_at(start);
  split_at(end);
  by_start_.erase(by_start_.lower_bound(start), by_start_.lower_bound(end));
  by_start_[start] = std::move(mapping);
}

const Mapping* AddressSpace::find(std::uint64_t address) const {
  auto next = by_start_.upper_bound(address);
  return next != by_start_.begin() && (--next)->second.range.holds(address) ? &next->second
                                                                            : nullptr;
}

}  // namespace counters::profile
