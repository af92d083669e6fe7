#include <counters/counters.h>
void work(void);
int main(void) {
  counters_error error;
  counters_group* group = counters_open("cycles,instructions", &error);
  if (!group) {
    fprintf(stderr, "%s\n", error.message);
    return 1;
  }
  counters_start(group);
  work();
  counters_stop(group);
  counters_print(group, stdout);
  counters_close(group);
}
void work(void) {}
