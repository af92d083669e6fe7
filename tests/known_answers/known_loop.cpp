#include "known_loop.hpp"

namespace known_answers {

[[gnu::noinline]] counters::Reading count_loop(counters::Group& group, std::uint64_t turns) {
  counters::do_not_optimize(turns);
  group.start();
  known_loop(turns);
  group.stop();
  return group.reading();
}

}  // namespace known_answers
