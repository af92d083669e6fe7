// counters-translator: runs a program from a cache of translated code, and counts what it executes.
// docs/translator.md has the design.
//
// The engine starts it as `counters-translator LEDGER PROGRAM ARGV...`. It then executes itself
// again with a handover, as it does for each exec of the program.
#include <asm/hwcap2.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/personality.h>
#include <sys/prctl.h>

#include <cstdio>

#include "translator/host/heap.hpp"
#include "translator/runtime/dispatcher.hpp"
#include "translator/runtime/signal_handler.hpp"

namespace counters::translator {
namespace {

constexpr int kCannotExecute = 126;

/// Kept here, since the stack that main() runs on becomes the program's.
StartingStack starting_stack;

std::vector<std::string> strings_at(std::span<const Address> addresses) {
  std::vector<std::string> strings;
  for (const Address each : addresses) strings.emplace_back(pointer_to<const char>(each));
  return strings;
}

int hand_over_command() {
  const std::vector<std::string> words = strings_at(starting_stack.arguments);
  const std::optional<Counts> counts = words.size() > 3 ? Counts::open(words[1]) : std::nullopt;
  if (!counts) {
    fputs(
        "counters-translator cannot open its ledger in /proc. It is started by counterctl, not by "
        "hand\n",
        stderr);
    return kCannotExecute;
  }
  if ((getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE) == 0) {
    counts->ledger().report(Obstacle::kOldSystem);
    return kCannotExecute;
  }
  // Addresses move a count a little. Where this is refused, counts repeat less exactly.
  constexpr unsigned long kQuery = 0xffffffff;
  personality(personality(kQuery) | ADDR_NO_RANDOMIZE);
  PreparedExec exec;
  if (exec.prepare({AT_FDCWD,
                    words[2],
                    {words.begin() + 3, words.end()},
                    strings_at(starting_stack.environment)},
                   {read_link("/proc/self/exe"), words[1], counts->index_of(*counts->claim())})) {
    ++counts->ledger().starting_programs;
    system_call(exec.call());
  }
  ++counts->ledger().unfollowed_programs;
  return kCannotExecute;
}

/// The ledger shows that this program was not followed.
[[noreturn]] void execute_untranslated(int program) {
  starting_stack.arguments.push_back(0);
  starting_stack.environment.push_back(0);
  system_call(SYS_fcntl, program, F_SETFD, FD_CLOEXEC);
  system_call(SYS_execveat, program, "", starting_stack.arguments.data(),
              starting_stack.environment.data(), AT_EMPTY_PATH);
  system_call(SYS_exit_group, kCannotExecute);
  __builtin_trap();
}

void load_and_run(Context* context) {
  auto& thread = *static_cast<Thread*>(context);
  Process& process = thread.process;
  const Handover& handover = process.handover;
  Ledger& ledger = process.counts.ledger();
  // The program comes first, since it may need the addresses that the cache would take.
  const auto loaded = load_program(handover.program, handover.name, starting_stack, process.space);
  if (!loaded || !process.cache.allocate()) {
    ledger.report(Obstacle::kNoMemory);
    execute_untranslated(handover.program);
  }
  if (loaded->is_static && process.space.allocators().is_empty()) ledger.misses_allocations = true;
  system_call(SYS_close, handover.program);
  system_call(SYS_prctl, PR_SET_NAME, handover.name.c_str() + (handover.name.rfind('/') + 1));
  thread.pc = loaded->entry;
  thread.registers[kRsp] = loaded->stack_pointer;
  thread.tally = &ledger.tallies[handover.tally];
  begin_stack(*thread.tally, loaded->stack_floor, loaded->stack_pointer);
  thread.become_current();
  thread.actions = std::make_shared<SignalActions>(catch_signal);
  --ledger.starting_programs;
  run_thread(thread);
}

}  // namespace
}  // namespace counters::translator

int main(int, char** argv) {
  using namespace counters::translator;
  starting_stack = read_starting_stack(argv);
  std::optional<Handover> handover = receive_handover(starting_stack);
  if (!handover) return hand_over_command();
  const std::optional<Counts> counts = Counts::open(handover->ledger);
  if (!counts) execute_untranslated(handover->program);
  report_exhaustion_to(counts->ledger());
  auto* process = new Process(*counts, std::move(*handover));
  call_on_own_stack(&process->add_thread(), load_and_run);
}
