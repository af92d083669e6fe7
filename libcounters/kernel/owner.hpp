// Tells, in a few instructions, whether the caller is the thread that opened a group. Another
// thread would read its own CPU's registers, and a forked child has no mapped pages at all.
#pragma once

#include <cstdint>

namespace counters::detail {

/// The lowest thread token. A word that can hold a token may use lower numbers for other meanings.
inline constexpr std::uint64_t kFirstToken = 256;

/// Unique among threads; 0 until the thread opens a group, and again in a forked child.
extern __thread std::uint64_t thread_token
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

class Owner {
 public:
  /// Makes the calling thread the owner.
  Owner();
  bool is_caller() const noexcept { return token_ == thread_token; }
  std::uint64_t token() const noexcept { return token_; }
  bool was_forked() const noexcept;

 private:
  std::uint64_t token_;
  std::uint64_t generation_;
};

}  // namespace counters::detail
