// Executes a command with its standard streams untouched, and writes its counts to a file as JSON.
// Usage: count translated|by-address|stepped FILE COMMAND...
//
// `stepped` is the oracle: it single-steps every thread and child with ptrace.
#include <sys/personality.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include <sys/syscall.h>

#include "engine/process/launcher.hpp"
#include "engine/process/spawn.hpp"
#include "engine/simulation/ledger_file.hpp"
#include "translator/disguise.hpp"

namespace {

using nlohmann::json;
using Words = std::vector<std::string>;

[[noreturn]] void execute(const std::string& program, Words arguments, Words environment) {
  const auto pointers = [](Words& words) {
    std::vector<char*> list;
    for (std::string& word : words) list.push_back(word.data());
    list.push_back(nullptr);
    return list;
  };
  execve(program.c_str(), pointers(arguments).data(), pointers(environment).data());
  _exit(127);
}

json translate(const std::string& program, Words command, bool by_address, int& status) {
  const counters::engine::LedgerFile ledger(by_address);
  command.insert(command.begin(), {COUNTERS_TRANSLATOR, ledger.path(), program});
  Words environment = counters::engine::own_environment();
  std::ranges::for_each(environment, counters::translator::disguise);
  const pid_t child = fork();
  if (child == 0) execute(COUNTERS_TRANSLATOR, command, environment);
  waitpid(child, &status, 0);
  const counters::engine::Simulation total = ledger.read();
  if (total.obstacle) return {{"obstacle", *total.obstacle}};
  json counts{{"instructions", total.instructions}, {"branches", total.branches.value()}};
  if (total.allocations) counts["allocations"] = *total.allocations;
  if (total.max_stack) counts["max-stack"] = *total.max_stack;
  if (by_address) counts["by-address"] = total.by_address;
  return counts;
}

/// One thread under ptrace.
class Stepped {
 public:
  /// Returns how many instructions it has finished since the last stop.
  int on_stop(pid_t thread, int status) {
    siginfo_t info{};
    user_regs_struct registers{};
    ptrace(PTRACE_GETSIGINFO, thread, nullptr, &info);
    ptrace(PTRACE_GETREGS, thread, nullptr, &registers);
    const int event = status >> 16, signal = WSTOPSIG(status);
    const bool is_trap = event == 0 && signal == SIGTRAP;
    // The kernel reports a step over a system call as a breakpoint, and int3 as its own doing.
    const bool is_step = is_trap && (info.si_code == TRAP_TRACE || info.si_code == TRAP_BRKPT);
    const bool is_int3 = is_trap && info.si_code == SI_KERNEL;
    const bool enters_handler = is_trap && info.si_code == SIGTRAP;
    const bool is_first_stop = !std::exchange(has_started_, true);
    // An instruction with a rep prefix stops at each turn, and a gather or scatter at each page
    // fault, but they count once.
    constexpr long kLoopOpcodes = 0xe0;  // A `loop` to itself looks the same.
    const bool is_turn = is_trap && info.si_code == TRAP_TRACE && registers.rip == pc_ &&
                         registers.rsp == stack_pointer_ &&
                         (ptrace(PTRACE_PEEKTEXT, thread, pc_, nullptr) & 0xfc) != kLoopOpcodes;
    const bool is_exit = event == PTRACE_EVENT_EXIT &&
                         (registers.orig_rax == SYS_exit || registers.orig_rax == SYS_exit_group);
    pc_ = registers.rip;
    stack_pointer_ = registers.rsp;
    const bool passes_signal = event == 0 && !is_step && !enters_handler && !is_first_stop;
    ptrace(PTRACE_SINGLESTEP, thread, nullptr, passes_signal ? signal : 0);
    return (is_step && !is_turn) || is_int3 || is_exit ? 1 : 0;
  }

 private:
  bool has_started_ = false;
  std::uint64_t pc_ = 0, stack_pointer_ = 0;
};

json step(const std::string& program, const Words& command, int& status) {
  const pid_t child = fork();
  if (child == 0) {
    personality(ADDR_NO_RANDOMIZE);
    ptrace(PTRACE_TRACEME, 0, nullptr, nullptr);
    execute(program, command, counters::engine::own_environment());
  }
  int stop = 0;
  waitpid(child, &stop, 0);
  ptrace(PTRACE_SETOPTIONS, child, nullptr,
         PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC |
             PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL);
  std::map<pid_t, Stepped> threads;
  std::uint64_t instructions = 0;
  for (pid_t thread = child; thread > 0; thread = waitpid(-1, &stop, __WALL)) {
    if (WIFSTOPPED(stop))
      instructions += threads[thread].on_stop(thread, stop);
    else if (thread == child)
      status = stop;
  }
  return {{"instructions", instructions}};
}

}  // namespace

int main(int argc, char** argv) {
  const std::string mode = argv[1];
  const Words command(argv + 3, argv + argc);
  const std::string program = command.front().find('/') != std::string::npos
                                  ? command.front()
                                  : counters::engine::find_in_path(
                                        command.front(), ".", counters::engine::own_environment())
                                        .value();
  int status = 0;
  const json counts = mode == "stepped" ? step(program, command, status)
                                        : translate(program, command, mode == "by-address", status);
  std::ofstream(argv[2]) << counts << '\n';
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
