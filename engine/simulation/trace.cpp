#include "engine/simulation/trace.hpp"

#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "base/failure.hpp"
#include "engine/host/mapping.hpp"

// Functions of one and of five instructions, on either architecture.
extern "C" void counters_one_instruction(const void*, std::size_t, counters::kernels::Sum*);
extern "C" void counters_five_instructions(const void*, std::size_t, counters::kernels::Sum*);
__asm__(
    ".pushsection .text\n.p2align 4\n"
    ".globl counters_five_instructions, counters_one_instruction\n"
    ".hidden counters_five_instructions, counters_one_instruction\n"
    "counters_five_instructions: nop\n nop\n nop\n nop\n"
    "counters_one_instruction: ret\n"
    ".popsection");

namespace counters::engine {
namespace {

struct TracedCall {
  kernels::KernelFunction function;
  const void* data;
  std::size_t count;
};

#if defined(__x86_64__)
std::atomic<std::uint64_t> trap_count;

[[gnu::noinline]] void call_with_trap_flag(const TracedCall& call) {
  kernels::Sum sum;
  // The stack pointer first steps over the red zone.
  __asm__ __volatile__(
      "lea -128(%%rsp), %%rsp; pushfq; orq $256, (%%rsp); popfq; lea 128(%%rsp), %%rsp"
      :
      :
      : "cc", "memory");
  call.function(call.data, call.count, &sum);
  __asm__ __volatile__(
      "lea -128(%%rsp), %%rsp; pushfq; andq $-257, (%%rsp); popfq; lea 128(%%rsp), %%rsp"
      :
      :
      : "cc", "memory");
}

std::uint64_t steps_by_trap_flag(const TracedCall& call) {
  struct sigaction counting {};
  struct sigaction before {};
  counting.sa_handler = [](int) { trap_count.fetch_add(1, std::memory_order_relaxed); };
  sigaction(SIGTRAP, &counting, &before);
  trap_count = 0;
  call_with_trap_flag(call);
  sigaction(SIGTRAP, &before, nullptr);
  return trap_count;
}
#else
std::uint64_t steps_by_trap_flag(const TracedCall&) {
  throw Failure(Failure::kInternal, "this architecture has no trap flag; use ptrace");
}
#endif

[[noreturn, gnu::noinline]] void call_between_stops(const TracedCall& call) {
  kernels::Sum sum;
  const pid_t self = getpid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0) _exit(1);
  syscall(SYS_kill, self, SIGSTOP);
  call.function(call.data, call.count, &sum);
  syscall(SYS_kill, self, SIGSTOP);
  _exit(0);
}

std::uint64_t steps_by_ptrace(const TracedCall& call) {
  const pid_t child = fork();
  if (child == 0) call_between_stops(call);
  if (child < 0) throw Failure(Failure::kInternal, "cannot fork to trace: {}", errno_text());
  int status = 0;
  const auto stops = [&] { return waitpid(child, &status, 0) == child && WIFSTOPPED(status); };
  std::uint64_t steps = 0;
  bool is_alive = stops();
  bool is_done = false;
  while (is_alive && !is_done && ptrace(PTRACE_SINGLESTEP, child, nullptr, nullptr) == 0) {
    is_alive = stops();
    is_done = is_alive && WSTOPSIG(status) != SIGTRAP;
    ++steps;
  }
  if (is_done) is_done = WSTOPSIG(status) == SIGSTOP;
  if (is_alive && kill(child, SIGKILL) == 0) waitpid(child, nullptr, 0);
  if (is_done) return steps;
  throw Failure(Failure::kInternal,
                "ptrace is refused; permit it in the seccomp filter, and set "
                "kernel.yama.ptrace_scope to 1 or less");
}

}  // namespace

Tracer::Tracer(Stepping stepping) : stepping_(stepping) {
  overhead_ = trace(counters_one_instruction, 0) - 1;
  if (trace(counters_five_instructions, 0) - overhead_ != 5) {
    throw Failure(Failure::kInternal,
                  "single-stepping miscounts here; run outside any debugger or emulator");
  }
}

std::uint64_t Tracer::trace(kernels::KernelFunction function, std::size_t count) {
  if (const auto known = traced_.find({function, count}); known != traced_.end()) {
    return known->second;
  }
  // A kernel's path does not depend on its data, so zeros serve.
  const Mapping zeros = Mapping::untouched((count + 1) * sizeof(std::uint64_t));
  const TracedCall call{function, zeros.data(), count};
  return traced_[{function, count}] =
             stepping_ == Stepping::kTrapFlag ? steps_by_trap_flag(call) : steps_by_ptrace(call);
}

std::uint64_t Tracer::instructions(const kernels::Kernel& kernel, std::size_t count) {
  const std::size_t periods = count / kernel.period;
  // Far enough out to be past the remainder of a loop that the compiler has unrolled.
  const std::size_t far = std::max<std::size_t>(3, 37 / kernel.period);
  if (periods <= far) return trace(kernel.function, count) - overhead_;
  const auto at = [&](std::size_t whole) {
    return trace(kernel.function, whole * kernel.period + count % kernel.period) - overhead_;
  };
  const std::uint64_t step = at(2) - at(1);
  if (at(far) != at(1) + step * (far - 1)) {
    throw Failure(Failure::kInternal,
                  "this compiler's code for {} does not repeat every {} elements, so a trace "
                  "cannot be extended",
                  kernel.variant, kernel.period);
  }
  return at(1) + step * (periods - 1);
}

}  // namespace counters::engine
