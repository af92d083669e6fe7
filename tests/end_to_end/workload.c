/* What the tests measure: workload [touch PAGES | spin STEPS | regions PAGES | thread PAGES]... */
#include <counters/counters.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void* touch(void* count) {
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
    if (strcmp(argv[index], "regions") == 0) mark_regions(count);
    if (strcmp(argv[index], "thread") == 0 &&
        pthread_create(&thread, NULL, touch, (void*)count) == 0) {
      pthread_join(thread, NULL);
    }
  }
  return 0;
}
