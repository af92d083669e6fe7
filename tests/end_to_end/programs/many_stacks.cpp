// Writes the page of a profile with 100,000 distinct stacks, which would take minutes to record.
#include <cstdio>

#include "views/html/report.hpp"

int main() {
  counters::v1::Profile profile;
  profile.set_unit("ns");
  profile.add_sides()->set_name("many");
  profile.mutable_total()->add_costs();
  counters::CallGraph graph;
  for (int frame = 0; frame < 60; ++frame) graph.frames.push_back({"f" + std::to_string(frame)});
  // A stack has ten frames in common, and then one for each digit of its number.
  for (std::uint32_t number = 0; number < 100'000; ++number) {
    counters::CallGraph::Stack& stack = graph.stacks.emplace_back();
    stack.frames = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    for (std::uint32_t place = 10'000, first = 10; place > 0; place /= 10, first += 10)
      stack.frames.push_back(first + number / place % 10);
    stack.values = {1000};
  }
  return fputs(counters::report::profile_page(profile, graph).c_str(), stdout) < 0 ? 1 : 0;
}
