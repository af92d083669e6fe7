/* What the tests measure: workload [touch PAGES | spin STEPS | regions PAGES | thread PAGES |
 * helper STEPS | share STEPS | nap MICROSECONDS]... */
#define _GNU_SOURCE
#include <counters/counters.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Without a sanitizer's checks, which would fault in pages of their own. */
__attribute__((no_sanitize("address"))) static void* touch(void* count) {
  const size_t page = (size_t)getpagesize();
  const size_t bytes = (size_t)count * page;
  volatile char* memory =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise((void*)memory, bytes, MADV_NOHUGEPAGE);
  for (size_t at = 0; at < bytes; at += page) memory[at] = 1;
  return NULL;
}

static void spin(size_t steps) {
  for (uint64_t state = 1; steps > 0; --steps) {
    state = state * 6364136223846793005U + 1;
    __asm__ __volatile__("" : "+r"(state));
  }
}

static void* spin_in_thread(void* steps) {
  spin((size_t)steps);
  return NULL;
}

static void spin_beside_a_thread(size_t steps) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, spin_in_thread, (void*)steps) != 0) abort();
  spin(steps);
  pthread_join(thread, NULL);
}

/* Shares the steps among a process for each CPU that it sees. With one, it starts none. */
static void share_among_cpus(size_t steps) {
  cpu_set_t seen;
  if (sched_getaffinity(0, sizeof seen, &seen) != 0) abort();
  const size_t each = steps / (size_t)CPU_COUNT(&seen);
  for (int others = CPU_COUNT(&seen) - 1; others > 0; --others) {
    if (fork() != 0) continue;
    spin(each);
    _exit(0);
  }
  spin(each);
  while (wait(NULL) > 0) continue;
}

static void mark_regions(size_t pages) {
  counters_region_begin("outer");
  for (int call = 0; call < 3; ++call) {
    counters_region_begin("inner");
    touch((void*)pages);
    counters_region_end("inner");
  }
  counters_region_end("outer");
}

int main(int argc, char** argv) {
  for (int index = 1; index + 1 < argc; index += 2) {
    const size_t count = strtoul(argv[index + 1], NULL, 10);
    pthread_t thread;
    if (strcmp(argv[index], "touch") == 0) touch((void*)count);
    if (strcmp(argv[index], "spin") == 0) spin(count);
    if (strcmp(argv[index], "helper") == 0) spin_beside_a_thread(count);
    if (strcmp(argv[index], "share") == 0) share_among_cpus(count);
    if (strcmp(argv[index], "nap") == 0) usleep((useconds_t)count);
    if (strcmp(argv[index], "regions") == 0) mark_regions(count);
    if (strcmp(argv[index], "thread") == 0 &&
        pthread_create(&thread, NULL, touch, (void*)count) == 0) {
      pthread_join(thread, NULL);
    }
  }
  return 0;
}
