#include "libcounters/kernel/translation.hpp"

namespace counters::detail {
namespace {

thread_local int own_work_depth = 0;
thread_local std::uint64_t own_work_start = 0, own_instructions = 0;

/// 0 unless the thread is being translated.
[[gnu::always_inline]] inline std::uint64_t all_instructions() noexcept {
  std::uint64_t count = 0;
#if defined(__x86_64__)
  asm volatile("nopl %c1(%%rax)" : "+d"(count) : "i"(kTranslatorMark) : "memory");
#endif
  return count;
}

}  // namespace

bool is_translated() noexcept { return all_instructions() != 0; }

[[gnu::noinline]] std::uint64_t programs_instructions() noexcept {
  return (own_work_depth > 0 ? own_work_start : all_instructions()) - own_instructions;
}

OwnWork::OwnWork(std::uint64_t around) noexcept : around_(around) {
  if (own_work_depth++ == 0) own_work_start = all_instructions();
}

OwnWork::~OwnWork() {
  if (--own_work_depth == 0) own_instructions += all_instructions() - own_work_start + around_;
}

}  // namespace counters::detail
