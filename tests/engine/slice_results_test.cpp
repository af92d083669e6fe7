#include "engine/harnesses/slice_results.hpp"

#include <gmock/gmock.h>

namespace counters::engine {
namespace {

std::string failure_with(const std::string& errors) {
  Launcher::Execution execution;
  execution.outcome.status = 1 << 8;
  execution.error_tail = errors;
  return failure_of(execution).value_or("");
}

TEST(SliceFailure, QuotesThePanicAndNotABenchmarkThatIsNamedAfterOne) {
  for (const std::string panic :
       {"thread 'main' panicked at 'wrong answer', a.rs:1:9",
        "thread 'main' (20) panicked at a.rs:1:9:\nwrong answer", "panic: wrong answer"}) {
    EXPECT_THAT(failure_with("Benchmarking panics\n" + panic + "\nstack backtrace:\n"),
                testing::HasSubstr("wrong answer"));
  }
}

TEST(SliceFailure, QuotesTheLastLineWithoutAPanic) {
  EXPECT_THAT(failure_with("Benchmarking panics\nout of memory\n"),
              testing::EndsWith("wrote: out of memory"));
}

}  // namespace
}  // namespace counters::engine
