// Tells, in a few instructions, whether the caller is the thread that opened a group. Another
// thread would read its own CPU's registers, and a forked child has no mapped pages at all.
#pragma once

#include <cstdint>

namespace counters::detail {

/// Unique among threads; 0 until the thread opens a group, and again in a forked child.
extern __thread std::uint64_t thread_token
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

class Owner {
 public:
  /// The calling thread.
  Owner();
  bool is_caller() const noexcept { return token_ == thread_token; }
  bool was_forked() const noexcept;

 private:
  std::uint64_t token_;
  std::uint64_t generation_;
};

}  // namespace counters::detail
