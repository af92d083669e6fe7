#include <counters/counters.hpp>
#include <iostream>
void work();
int main() {
  counters::Group group;  // cycles, instructions, page faults, CPU time and wall time
  const counters::Reading reading = group.measure(work);
  std::cout << reading;
  if (auto ipc = reading.ipc()) std::cout << "IPC " << *ipc << '\n';
}
void work() {}
