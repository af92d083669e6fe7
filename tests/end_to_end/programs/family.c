/* What --simulate is tested on. Each word does two million instructions, and then:
 *   fork, vfork, spawn, exec, thread: goes on with the next word in that way
 *   rawfork, rawexec: the same by a bare system call
 *   kill, term, leave: forks a child that works and then waits for a signal, which it gets or not
 *   more, vary: does 30,000 more, or more by the process id;  avx512: executes such an instruction
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Two instructions a step, with any compiler. There must be one step at least. */
static void* spin(void* steps) {
#if defined(__x86_64__)
  __asm__ __volatile__("1: dec %0; jnz 1b" : "+r"(steps) : : "cc");
#else
  __asm__ __volatile__("1: subs %0, %0, #1; b.ne 1b" : "+r"(steps) : : "cc");
#endif
  return NULL;
}

static pid_t vfork_to(char** words) {
  const pid_t child = vfork();
  if (child == 0) _exit(execv(words[0], words));
  return child;
}

static void start_worker(int signal) {
  int ready[2];
  char byte = 0;
  if (pipe(ready) != 0) abort();
  const pid_t child = fork();
  if (child == 0) {
    spin((void*)1000000);
    if (write(ready[1], &byte, 1) == 1) pause();
    _exit(1);
  }
  if (read(ready[0], &byte, 1) == 1 && signal != 0 && kill(child, signal) == 0) wait(NULL);
}

int main(int argc, char** argv) {
  char* const program = argv[0];
  for (char** word = argv + 1; word < argv + argc; ++word) {
    const char* how = *word;
    pid_t child = 0;
    pthread_t thread;
    spin((void*)1000000);
    *word = program;
    if (strcmp(how, "exec") == 0) return execv(program, word);
    if (strcmp(how, "rawexec") == 0) return (int)syscall(SYS_execve, program, word, environ);
    if (strcmp(how, "fork") == 0) child = fork();
    if (strcmp(how, "rawfork") == 0) child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (strcmp(how, "spawn") == 0) posix_spawn(&child, program, NULL, NULL, word, environ);
    if (strcmp(how, "vfork") == 0) child = vfork_to(word);
    if (strcmp(how, "kill") == 0) start_worker(SIGKILL);
    if (strcmp(how, "term") == 0) start_worker(SIGTERM);
    if (strcmp(how, "leave") == 0) start_worker(0);
    if (strcmp(how, "more") == 0) spin((void*)15000);
    if (strcmp(how, "vary") == 0) spin((void*)(long)(1 + getpid() % 1000 * 1000));
    if (strcmp(how, "thread") == 0 && pthread_create(&thread, NULL, spin, (void*)1000000) == 0) {
      pthread_join(thread, NULL);
    }
#ifdef __x86_64__
    /* Only Valgrind preloads this, so the timed executions work on any CPU. */
    if (strcmp(how, "avx512") == 0 && getenv("LD_PRELOAD") != NULL) {
      __asm__ __volatile__("vpaddd %zmm0, %zmm0, %zmm0");
    }
#endif
    int status = 0;
    if (child > 0) return waitpid(child, &status, 0) != child || status != 0;
  }
  return 0;
}
