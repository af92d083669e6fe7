// Does what a translator could get wrong, and prints what it sees. Usage: conduct KIND [ARGUMENT]
#include <asm/prctl.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sys/shm.h>
#include <atomic>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <thread>

namespace {

using std::cout;
const char* argument = "";

void handle(int signal, void (*handler)(int), int flags = 0) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(signal, &action, nullptr);
}

void exceptions() {
  const auto descend = [](const auto& self, int depth) -> int {
    if (depth == 0) throw std::runtime_error("thrown");
    const std::string cleaned_up(100, 'x');
    return self(self, depth - 1) + 1;
  };
  for (int depth = 0; depth < 50; ++depth) {
    try {
      descend(descend, depth);
    } catch (const std::exception& error) {
      cout << error.what() << depth << '\n';
    }
  }
}

void stack_overflow() {
  static sigjmp_buf back;
  static char signal_stack[1 << 16];
  const stack_t stack{.ss_sp = signal_stack, .ss_flags = 0, .ss_size = sizeof signal_stack};
  sigaltstack(&stack, nullptr);
  handle(
      SIGSEGV, [](int) { siglongjmp(back, 1); }, SA_ONSTACK);
  for (int turn = 0; turn < 3; ++turn) {
    if (sigsetjmp(back, 1) == 0) asm volatile("1: call 1b");
    cout << "recovered\n";
  }
}

void interrupted_calls() {
  static int ends[2];
  if (pipe(ends) != 0) return;
  for (const int flags : {0, SA_RESTART}) {
    handle(
        SIGALRM, [](int) { cout << write(ends[1], "x", 1); }, flags);
    const itimerval soon{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_usec = 200'000}};
    setitimer(ITIMER_REAL, &soon, nullptr);
    char byte = 0;
    const ssize_t first = read(ends[0], &byte, 1);
    cout << ' ' << first << ' ' << (first < 0 ? read(ends[0], &byte, 1) : 0) << '\n';
  }
}

void masks() {
  sigset_t both, none;
  sigemptyset(&none);
  both = none;
  sigaddset(&both, SIGUSR1);
  sigaddset(&both, SIGRTMIN);
  const auto report = [](int signal) {
    sigset_t now;
    sigprocmask(SIG_BLOCK, nullptr, &now);
    cout << signal << " blocks " << sigismember(&now, SIGUSR1) << sigismember(&now, SIGRTMIN)
         << '\n';
  };
  handle(SIGUSR1, report, SA_NODEFER);
  handle(SIGRTMIN, report);
  sigprocmask(SIG_BLOCK, &both, nullptr);
  for (const int signal : {SIGRTMIN, SIGRTMIN, SIGRTMIN}) raise(signal);
  sigsuspend(&none);
  sigprocmask(SIG_UNBLOCK, &both, nullptr);
  handle(SIGUSR1, report, static_cast<int>(SA_RESETHAND));
  raise(SIGUSR1);
  cout.flush();
  raise(SIGUSR1);
}

void cancellation() {
  struct Farewell {
    ~Farewell() { cout << "unwound\n"; }
  };
  pthread_t thread{};
  const auto sleep_forever = [](void*) -> void* {
    const Farewell farewell;
    for (;;) pause();
  };
  pthread_create(&thread, nullptr, sleep_forever, nullptr);
  usleep(50'000);
  pthread_cancel(thread);
  pthread_join(thread, nullptr);
}

/// Each library's `answer` lands at the same address as the one before.
void libraries() {
  for (const char* name : {"/1.so", "/2.so", "/1.so"}) {
    void* library = dlopen((std::string(argument) + name).c_str(), RTLD_NOW);
    cout << reinterpret_cast<int (*)()>(dlsym(library, "answer"))() << '\n';
    dlclose(library);
  }
}

void own_view() {
  cout << std::filesystem::canonical("/proc/self/exe")
       << std::filesystem::file_size("/proc/self/exe")
       << reinterpret_cast<const char*>(getauxval(AT_EXECFN))
       << std::ifstream("/proc/self/comm").rdbuf() << std::ifstream("/proc/self/cmdline").rdbuf()
       << open("/dev/null", O_RDONLY) << '\n';
  for (const auto& each : std::filesystem::directory_iterator("/proc/self/fd")) cout << each.path();
  for (char** variable = environ; *variable != nullptr; ++variable) cout << *variable << '\n';
  cout.flush();
  if (*argument == '\0') execl("/proc/self/exe", "renamed", "own-view", "again", nullptr);
}

void spawn() {
  pid_t child = 0;
  char name[] = "true";
  char* const arguments[] = {name, nullptr};
  for (const char* program : {"/no/such/file", "/etc/passwd", "/", argument, "/bin/true"})
    cout << posix_spawn(&child, program, nullptr, nullptr, arguments, environ) << '\n';
  while (wait(nullptr) > 0) continue;
  cout.flush();
  fexecve(open("/bin/false", O_RDONLY | O_CLOEXEC), arguments, environ);
}

/// Writes `mov eax, value; ret`.
void write_function(unsigned char* place, int value) {
  place[0] = 0xb8;
  std::memcpy(place + 1, &value, sizeof value);
  place[5] = 0xc3;
}

void code_through_another_mapping() {
  const int file = memfd_create("code", 0);
  if (ftruncate(file, 4096) != 0) return;
  void* writable = mmap(nullptr, 4096, PROT_WRITE, MAP_SHARED, file, 0);
  void* code = mmap(nullptr, 4096, PROT_EXEC, MAP_SHARED, file, 0);
  for (int value = 0; value < 5; ++value) {
    write_function(static_cast<unsigned char*>(writable), value);
    cout << reinterpret_cast<int (*)()>(code)();
  }
}

void code_in_shared_segment() {
  const int segment = shmget(IPC_PRIVATE, 4096, 0700);
  void* code = shmat(segment, nullptr, SHM_EXEC);
  shmctl(segment, IPC_RMID, nullptr);
  write_function(static_cast<unsigned char*>(code), 7);
  cout << reinterpret_cast<int (*)()>(code)();
}

void null_path_with_signals_blocked() {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  cout << syscall(SYS_statx, 0, nullptr, 0, 0, nullptr);
}

void single_steps() {
  static std::atomic<int> steps = 0;
  handle(SIGTRAP, [](int) { ++steps; });
  asm volatile(
      "lea -128(%rsp), %rsp; pushfq; pushfq; orq $0x100, (%rsp); popfq; nop; nop; popfq; lea "
      "128(%rsp), %rsp");
  cout << steps;
}

/// Makes enough code to fill the cache several times, while another thread spins in it.
void endless_code() {
  std::atomic<bool> is_done = false;
  std::thread spinner([&] {
    while (!is_done) continue;
  });
  constexpr int kNops = 90, kBytes = 128;
  auto* code = static_cast<unsigned char*>(mmap(
      nullptr, 1 << 20, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::memset(code, 0x90, 1 << 20);
  long total = 0;
  for (int value = 0; value < atoi(argument); ++value) {
    unsigned char* function = code + value % 4096 * kBytes;
    function[0] = value / 4096 % 2 == 0 ? 0xf8 : 0xf9;  // clc or stc
    write_function(function + kNops - 4, value);
    total += reinterpret_cast<int (*)()>(function)();
  }
  is_done = true;
  spinner.join();
  cout << total << '\n';
  std::cerr << std::ifstream("/proc/self/status").rdbuf();
}

void many_threads_and_forks() {
  for (int round = 0; round < 100; ++round) {
    std::jthread threads[4];
    for (std::jthread& thread : threads) {
      thread = std::jthread([] {
        const pid_t child = fork();
        if (child == 0) _exit(7);
        int status = 0;
        if (waitpid(child, &status, 0) != child || WEXITSTATUS(status) != 7) abort();
      });
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  static long in_gs = 42;
  const std::map<std::string, void (*)()> kinds{
      {"exceptions", exceptions},
      {"stack-overflow", stack_overflow},
      {"interrupted-calls", interrupted_calls},
      {"masks", masks},
      {"cancellation", cancellation},
      {"libraries", libraries},
      {"own-view", own_view},
      {"spawn", spawn},
      {"another-mapping", code_through_another_mapping},
      {"endless-code", endless_code},
      {"threads-and-forks", many_threads_and_forks},
      {"abort", abort},
      {"single-steps", single_steps},
      {"shared-segment", code_in_shared_segment},
      {"null-path", null_path_with_signals_blocked},
      {"own-memory", [] { cout << open("/proc/self/mem", O_RDWR); }},
      {"gs", [] { cout << syscall(SYS_arch_prctl, ARCH_SET_GS, &in_gs); }},
      {"ptrace", [] { cout << ptrace(PTRACE_CONT, 0, nullptr, nullptr); }},
  };
  if (argc > 2) argument = argv[2];
  kinds.at(argv[1])();
  handle(SIGUSR2, [](int) { cout << "ended\n"; });
  return raise(SIGUSR2);
}
