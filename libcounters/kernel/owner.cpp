#include "libcounters/kernel/owner.hpp"

#include <pthread.h>

#include <atomic>

#include "counters/error.hpp"

namespace counters::detail {

__thread std::uint64_t thread_token = 0;

namespace {

std::atomic<std::uint64_t> next_token{kFirstToken};
std::atomic<std::uint64_t> fork_generation{0};

void forget_parent() {
  thread_token = 0;
  ++fork_generation;
}

std::uint64_t claim_token() {
  static const int failure = pthread_atfork(nullptr, nullptr, forget_parent);
  if (failure != 0) throw Error(ErrorCode::kSystem, "pthread_atfork failed: out of memory");
  if (thread_token == 0) thread_token = next_token++;
  return thread_token;
}

}  // namespace

Owner::Owner() : token_(claim_token()), generation_(fork_generation) {}

bool Owner::was_forked() const noexcept { return generation_ != fork_generation; }

}  // namespace counters::detail
