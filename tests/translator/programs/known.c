// Does a known amount of one kind of work. Usage: known KIND TIMES
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

static long times;

// Each level takes 1024 bytes of stack. Each turn of spin() takes 9 instructions.
void recurse(long depth);
void spin(long turns);
// Each level takes 16 bytes, and nothing after its push sets the flags.
void walk(long depth);
__asm__(
    ".text\n"
    "recurse: sub $1016, %rsp; dec %rdi; jz 1f; call recurse; 1: add $1016, %rsp; ret\n"
    "walk: dec %rdi; jz 1f; push %rbx; call walk; pop %rbx; 1: ret\n"
    "spin: lea 2f(%rip), %rax; call *%rax; call 2f; nop; nop; dec %rdi; jnz spin; 2: ret\n");

static void* recurse_in_thread(void* unused) {
  recurse(times);
  return unused;
}

static void* spin_in_thread(void* unused) {
  spin(times);
  return unused;
}

static void in_threads(int count, void* (*work)(void*)) {
  pthread_t threads[4];
  for (int each = 0; each < count; ++each) pthread_create(&threads[each], NULL, work, NULL);
  for (int each = 0; each < count; ++each) pthread_join(threads[each], NULL);
}

// Six allocations.
static void allocate(void) {
  void* aligned = NULL;
  free(realloc(realloc(NULL, 10), 5000));
  free(calloc(3, 3));
  free(strdup("text"));
  free(malloc(1));
  if (posix_memalign(&aligned, 64, 64) == 0) free(aligned);
}

static void switch_stacks(void) {
  static char stack[1 << 16];
  ucontext_t own, other;
  getcontext(&other);
  other.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  other.uc_link = &own;
  makecontext(&other, allocate, 0);
  swapcontext(&own, &other);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  times = atol(argv[2]);
  if (strcmp(argv[1], "recurse") == 0) recurse(times);
  if (strcmp(argv[1], "recurse-in-thread") == 0) in_threads(1, recurse_in_thread);
  if (strcmp(argv[1], "walk") == 0) walk(times);
  if (strcmp(argv[1], "threads") == 0) in_threads(4, spin_in_thread);
  if (strcmp(argv[1], "switch") == 0) switch_stacks();
  for (long each = 0; each < times && strcmp(argv[1], "allocate") == 0; ++each) allocate();
  return 0;
}
