#include "translator/code/translations.hpp"

namespace counters::translator {
namespace {

Address read_fs() {
  Address base = 0;
  asm volatile("rdfsbase %0" : "=r"(base));
  return base;
}

void write_fs(Address base) { asm volatile("wrfsbase %0" : : "r"(base) : "memory"); }

}  // namespace

Translations::Translations(Cache& cache, const AddressSpace& space, const Counts& counts)
    : cache_(cache),
      space_(space),
      reader_(cache, space.allocators()),
      writer_(cache, space.allocators(), counts),
      own_fs_(read_fs()) {}

Instruction::Problem Translations::translate(Arrival arrival) {
  const Address address = address_of(arrival.key);
  const std::optional<CodeOrigin> origin = space_.origin_of(address);
  if (!origin) return Instruction::Problem::kCutOff;
  const Address programs_fs = read_fs();
  write_fs(own_fs_);
  const Instruction::Problem problem = reader_.read(address, *origin);
  if (problem == Instruction::Problem::kNone) writer_.write(reader_.blocks(), *origin, arrival);
  write_fs(programs_fs);
  return problem;
}

Translations::Found Translations::find(Arrival arrival) {
  const Address address = address_of(arrival.key);
  Address code = cache_.translation_of(address);
  if (code == 0) {
    // An allocator's trace starts by counting an allocation, which that arrival must skip.
    const bool needs_entrance = (arrival.key & kWithinAllocator) != 0;
    const Instruction::Problem problem = translate(needs_entrance ? Arrival{address} : arrival);
    if (problem != Instruction::Problem::kNone) return {0, problem};
    code = cache_.translation_of(address);
    if (!needs_entrance) return {code};
  }
  const bool has_entrance =
      arrival.indirect ? cache_.has_check(*arrival.indirect, address)
                       : (arrival.key & kCalled) == 0 || cache_.translation_of(arrival.key) != 0;
  if (!has_entrance) writer_.write_entrance(arrival);
  return {code};
}

}  // namespace counters::translator
