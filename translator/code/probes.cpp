#include "translator/code/probes.hpp"

#include <cstring>

#include "translator/host/program_memory.hpp"

namespace counters::translator {
namespace {

void save_flags(Emitter& code, Flags flags) {
  if (flags == Flags::kFree) return;
  code.mov(kSavedScratch, kRax);
  code.lahf();
  code.seto_al();
}

void restore_flags(Emitter& code, Flags flags) {
  if (flags == Flags::kFree) return;
  code.add_al(INT8_MAX);  // Overflows exactly if al is 1.
  code.sahf();
  code.mov(kRax, kSavedScratch);
}

}  // namespace

Memory counter_for(Block block, unsigned set) {
  const std::size_t shape =
      (set % kCounterSets * 2 + (block.back().is_branch() ? 1 : 0)) * kLongestBlock + block.size() -
      1;
  return in_tally(offsetof(Tally, blocks) + shape * sizeof(std::uint64_t));
}

void write_increment(Emitter& code, const Memory& counter, Register spare) {
  const Register used = spare == kNoRegister ? kR11 : spare;  // It seldom holds a value.
  if (spare == kNoRegister) code.mov(kSavedScratch, used);
  code.mov(used, counter);
  code.lea(used, {.base = used, .offset = 1});
  code.mov(counter, used);
  if (spare == kNoRegister) code.mov(used, kSavedScratch);
}

void write_shared_increment(Emitter& code, const Memory& counter, Flags flags) {
  save_flags(code, flags);
  if (code.reaches(counter.offset)) {
    code.lock_inc(counter);
  } else {
    code.mov(kSavedRcx, kRcx);
    code.mov(kRcx, static_cast<std::uint64_t>(counter.offset));
    code.lock_inc({.base = kRcx});
    code.mov(kRcx, kSavedRcx);
  }
  restore_flags(code, flags);
}

void write_stack_probe(Cache& cache, StackGrowth growth, Flags flags) {
  // No signal is delivered on the program's stack in between, so the pointer can be moved and back.
  constexpr Memory kLowest = in_tally(offsetof(Tally, stack_low));
  Emitter& code = cache.hot;
  save_flags(code, flags);
  if (growth.bytes != 0) code.lea(kRsp, {.base = kRsp, .offset = -growth.bytes});
  if (growth.by_register != kNoRegister) code.sub(kRsp, growth.by_register);
  code.cmp(kRsp, kLowest);
  code.jmp_if(Condition::kBelow).point_to(cache.cold.here());
  cache.cold.mov(kLowest, kRsp);
  cache.cold.jmp().point_to(code.here());
  if (growth.by_register != kNoRegister) code.add(kRsp, growth.by_register);
  if (growth.bytes != 0) code.lea(kRsp, {.base = kRsp, .offset = growth.bytes});
  restore_flags(code, flags);
}

void write_staleness_check(Cache& cache, Block block, Flags flags) {
  const Address start = block.front().address(), end = block.back().end();
  const std::uint8_t* bytes = block.front().bytes().data();
  Emitter& code = cache.hot;
  const bool needs_base = !code.reaches(start) || !code.reaches(start + Cache::kLongestTrace) ||
                          !code.reaches(start - Cache::kLongestTrace);
  const auto restore = [&](Emitter& where) {
    if (needs_base) where.mov(kRcx, kSavedRcx);
    restore_flags(where, flags);
  };
  const Address on_change = cache.cold.here();
  restore(cache.cold);
  cache.cold.mov(kSavedR11, kR11);
  cache.cold.mov(kR11, start);
  cache.cold.jmp().point_to(cache.exit_for(Exit::kStale));

  save_flags(code, flags);
  if (needs_base) {
    code.mov(kSavedRcx, kRcx);
    code.mov(kRcx, start);
  }
  // Whole aligned words, since the program may have switched alignment checks on.
  std::uint32_t word = 0;
  for (Address at = start & ~(sizeof word - 1); at < end; at += sizeof word) {
    const Address from = std::max(at, start), to = std::min(at + sizeof word, end);
    if (to - from < sizeof word) read_program(at, word);
    std::memcpy(reinterpret_cast<char*>(&word) + (from - at), bytes + (from - start), to - from);
    code.cmp_32(needs_base ? Memory{.base = kRcx, .offset = static_cast<std::int64_t>(at - start)}
                           : absolute(at),
                word);
    code.jmp_if(Condition::kNotEqual).point_to(on_change);
  }
  restore(code);
}

}  // namespace counters::translator
