/* Counts the filling of a fresh buffer, from C99. */
#include <counters/counters.h>
#include <stdlib.h>
#include <string.h>

enum { kBytes = 16 << 20 };

int main(int argc, char** argv) {
  counters_error error;
  counters_group* group = counters_open(argc > 1 ? argv[1] : NULL, &error);
  if (!group) {
    fprintf(stderr, "%s\n", error.message);
    return 2;
  }
  char* buffer = malloc(kBytes);
  if (!buffer) return 1;

  counters_start(group);
  memset(buffer, 1, kBytes);
  counters_do_not_optimize(buffer);
  counters_stop(group);

  counters_print(group, stdout);
  double faults;
  if (counters_value_per(group, "page-faults", kBytes >> 20, &faults)) {
    printf("%.1f faults per MiB\n", faults);
  }
  free(buffer);
  counters_close(group);
  return 0;
}
