/* Work for the CPU alone, in proportion to the one argument. */
#include <stdint.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  enum { kBins = 2048 };
  static volatile uint64_t bins[kBins];
  if (argc != 2) return 2;
  uint64_t state = 0x9e3779b97f4a7c15;
  for (unsigned long left = strtoul(argv[1], NULL, 10); left > 0; --left) {
    state ^= state >> 12;
    state ^= state << 25;
    state ^= state >> 27;
    bins[state % kBins] += left;
  }
  return 0;
}
