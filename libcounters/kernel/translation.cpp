#include "libcounters/kernel/translation.hpp"

namespace counters::detail {
namespace {

__thread struct {
  int depth;
  std::uint64_t start, earlier;
} own_work __attribute__((tls_model("initial-exec")));

}  // namespace

[[gnu::noinline]] std::uint64_t programs_instructions() noexcept {
  return (own_work.depth > 0 ? own_work.start : all_instructions()) - own_work.earlier;
}

OwnWork::OwnWork(std::uint64_t around) noexcept : around_(around) {
  if (own_work.depth++ == 0) own_work.start = all_instructions();
}

OwnWork::~OwnWork() {
  if (--own_work.depth == 0) own_work.earlier += all_instructions() - own_work.start + around_;
}

}  // namespace counters::detail
