#include "translator/runtime/process.hpp"

namespace counters::translator {

void Thread::become_current() {
  process.counts.own(*tally);
  tally->thread = static_cast<Context*>(this);
  asm volatile("wrgsbase %0" : : "r"(tally) : "memory");
  const stack_t stack{.ss_sp = own_signal_stack, .ss_size = sizeof own_signal_stack};
  system_call(SYS_sigaltstack, &stack, nullptr);
}

void Thread::uncount(bool is_branch) {
  --tally->more_instructions;
  if (is_branch) --tally->more_branches;
  if (!process.counts.are_by_address()) return;
  const std::lock_guard lock(process.lock);
  const CodeOrigin origin = process.space.origin_of(pc).value_or(CodeOrigin{});
  process.counts.correct(origin.module, pc - origin.bias, -1);
}

Thread& current_thread() {
  Context* context = nullptr;
  asm volatile("mov %%gs:%c1, %0" : "=r"(context) : "i"(offsetof(Tally, thread)));
  return *static_cast<Thread*>(context);
}

Thread& Process::add_thread() {
  const auto unused =
      std::ranges::find_if(threads, [](const Thread* each) { return !each->is_in_use; });
  Thread& thread = unused != threads.end() ? **unused : *threads.emplace_back(new Thread(*this));
  static_cast<ThreadState&>(thread) = {};
  thread.is_in_use = true;
  thread.has_signal = false;
  thread.own_stack_pointer = to_word(std::end(thread.own_stack));
  return thread;
}

void Process::make_room() {
  if (!cache.is_full()) return;
  cache.retire_all();
  for (const Thread* thread : threads) {
    while (thread->is_in_cache) system_call(SYS_sched_yield);
  }
  cache.clear();
}

void Process::give_up(Obstacle obstacle) {
  counts.ledger().report(obstacle);
  has_given_up = true;
  cache.retire_all();
}

}  // namespace counters::translator
