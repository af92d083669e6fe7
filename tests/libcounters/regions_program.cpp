// Uses regions in the way that its argument names, and exits. region_export_test.cpp runs it.
#include <fcntl.h>

#include <string_view>

#include "counters/counters.hpp"
#include "real_work.hpp"

namespace {

using counters::Region;

void work(const char* name) {
  const Region scope(name);
  counters::test::touch_pages();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view scenario = argc > 1 ? argv[1] : "";
  counters::configure_regions("page-faults,migrations:u");
  if (scenario == "nest") {
    const Region outer("outer");
    work("inner");
    work("inner");
  } else if (scenario == "fork") {
    work("parent");
    if (fork() == 0) {
      work("child");
    } else {
      wait(nullptr);
    }
  } else if (scenario == "exit") {
    std::atexit([] { work("at-exit"); });
    counters::begin_region("unfinished");
    std::exit(7);
  } else if (scenario == "odd-name") {
    work("a\"b\n\xff");
  } else if (scenario == "many") {
    for (int name = 0; name < 1000; ++name) const Region scope(std::to_string(name));
  } else if (scenario == "reuse" && argc > 3) {
    work("lost");
    dup2(open(argv[2], O_WRONLY), std::atoi(argv[3]));
  }
}
