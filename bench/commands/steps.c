/* Work for the CPU alone: bench-steps STEPS [ONE_IN FACTOR]
 * By chance, one execution in ONE_IN does FACTOR times the steps. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

int main(int argc, char** argv) {
  enum { kBins = 2048 };
  static volatile uint64_t bins[kBins];
  if (argc != 2 && argc != 4) return 2;
  double steps = strtod(argv[1], NULL);
  unsigned draw = 0;
  if (getrandom(&draw, sizeof draw, 0) != sizeof draw) return 1;
  if (argc == 4 && draw % strtoul(argv[2], NULL, 10) == 0) steps *= strtod(argv[3], NULL);
  uint64_t state = 0x9e3779b97f4a7c15;
  for (unsigned long left = (unsigned long)steps; left > 0; --left) {
    state ^= state >> 12;
    state ^= state << 25;
    state ^= state >> 27;
    bins[state % kBins] += left;
  }
  return 0;
}
