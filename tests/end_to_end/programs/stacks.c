// Programs whose stacks and waits are known. Usage: stacks MODE N
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// The empty statement after a call keeps it from becoming a jump.
#define APART __attribute__((noinline))
#define STAY() __asm__ volatile("" ::: "memory")

static inline __attribute__((always_inline)) void inlined_loop(long count) {
  for (long step = 0; step < count; ++step) __asm__ volatile("" : "+r"(step));  // The hot line.
}

APART void spin(long count) { inlined_loop(count); }

APART void by_parser(long count) {
  spin(count);
  STAY();
}

APART void by_printer(long count) {
  spin(count + 1);
  STAY();
}

APART void descend(int depth, size_t bytes, long count) {
  char room[bytes];
  __asm__ volatile("" : : "r"(room) : "memory");
  if (depth > 1) descend(depth - 1, bytes, count);
  if (depth <= 1) spin(count);
  STAY();
}

APART void nap(long microseconds) {
  usleep((useconds_t)microseconds);
  STAY();
}

static volatile long handler_count;
APART void in_handler(int number) {
  spin(handler_count + number);
  STAY();
}

APART void* in_thread(void* count) {
  pthread_setname_np(pthread_self(), "worker");
  spin(*(long*)count);
  return NULL;
}

static void run_threads(int threads, long count) {
  pthread_t started[threads];
  for (int index = 0; index < threads; ++index)
    pthread_create(started + index, NULL, in_thread, &count);
  for (int index = 0; index < threads; ++index) pthread_join(started[index], NULL);
}

APART void touch(long pages) {
  const size_t page = (size_t)getpagesize();
  char* memory = mmap(NULL, pages * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, pages * page, MADV_NOHUGEPAGE);
  for (long index = 0; index < pages; ++index) memory[index * page] = 1;
}

/// Hands a byte to a child and back, so many times.
APART void chatter(long count) {
  int there[2], back[2];
  char byte = 0;
  if (pipe(there) != 0 || pipe(back) != 0) exit(1);
  const int is_child = fork() == 0;
  if (is_child && write(back[1], &byte, 1) != 1) exit(1);
  while (count-- > 0) {
    if (read(is_child ? there[0] : back[0], &byte, 1) != 1) exit(1);
    if (write(is_child ? back[1] : there[1], &byte, 1) != 1) exit(1);
  }
  if (is_child) _exit(0);
  wait(NULL);
}

/// Each letter of its input is work, which it acknowledges.
APART void serve(long count) {
  for (int letter = '.'; letter != EOF; letter = getchar()) {
    if (letter == 't') run_threads(1, count);
    if (letter == 'p') touch(1000);
    if (letter == 'c' && fork() == 0) by_printer(count), touch(2000), _exit(0);
    wait(NULL);
    puts("done");
    fflush(stdout);
  }
}

/// Runs a copy of `spin` in anonymous memory, and names it in a perf map.
APART void generate(long count, const char* name) {
  char* code =
      mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(code, (const void*)spin, 128);
  __builtin___clear_cache(code, code + 128);
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  FILE* map = fopen(path, "w");
  fprintf(map, "no such line\n%lx 80 replaced\n%p 80 %s\r\n", (unsigned long)code, code, name);
  if (strcmp(name, "foreign") == 0 && fchown(fileno(map), 65534, 65534) != 0) exit(1);
  fclose(map);
  fprintf(fopen("map-path", "w"), "%s", path);
  ((void (*)(long))code)(count);
}

int main(int count, char** arguments) {
  const char* mode = arguments[1];
  const long size = atol(arguments[2]);
  const long more = count > 3 ? atol(arguments[3]) : 0;
  if (strcmp(mode, "callers") == 0) by_parser(size + more), by_printer(size);
  if (strcmp(mode, "deep") == 0) descend(200, (size_t)more, size);
  if (strcmp(mode, "sleep") == 0) spin(size), nap(more);
  if (strcmp(mode, "threads") == 0) run_threads(2, size);
  if (strcmp(mode, "chatter") == 0) chatter(size), nap(more);
  for (long left = size; strcmp(mode, "doze") == 0 && left > 0; --left) nap(1000);
  if (strcmp(mode, "orphan") == 0) {
    static long steps;
    pthread_t thread;
    steps = size;
    pthread_create(&thread, NULL, in_thread, &steps);
    pthread_exit(NULL);
  }
  if (strcmp(mode, "serve") == 0) serve(size);
  if (strcmp(mode, "generate") == 0) generate(size, arguments[3]);
  if (strcmp(mode, "signal") == 0) {
    handler_count = size;
    signal(SIGUSR1, in_handler);
    raise(SIGUSR1);
  }
  return 0;
}
