// System calls for the translator's own use. They bypass the C library, whose errno lies in
// thread-local storage that belongs to the program while it runs.
#pragma once

#include <sys/syscall.h>

#include <array>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

#include "translator/ledger.hpp"

namespace counters::translator {

inline constexpr Address kPageBytes = 4096;
constexpr Address page_start(Address address) { return address & ~(kPageBytes - 1); }
constexpr Address page_end(Address address) { return page_start(address + kPageBytes - 1); }

template <class Value>
Address to_word(Value value) {
  if constexpr (std::is_pointer_v<Value>)
    return reinterpret_cast<Address>(value);
  else if constexpr (std::is_null_pointer_v<Value>)
    return 0;
  else
    return static_cast<Address>(value);
}

template <class Value>
Value* pointer_to(Address address) {
  return reinterpret_cast<Value*>(address);
}

struct SystemCall {
  long number;
  std::array<Address, 6> arguments;
};

/// Returns minus errno on failure.
long system_call(const SystemCall& call);

template <class... Arguments>
long system_call(long number, Arguments... arguments) {
  return system_call(SystemCall{number, {to_word(arguments)...}});
}

constexpr bool is_error(long result) { return result < 0 && result > -4096; }

/// Zeroed private memory that costs nothing until it is touched. Null if there is none.
void* map_memory(std::size_t bytes, int more_protection = 0, int more_flags = 0);

/// An open descriptor, or the error of the call that should have opened it.
class File {
 public:
  explicit File(long descriptor = -1) : descriptor_(static_cast<int>(descriptor)) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File() {
    if (descriptor_ >= 0) system_call(SYS_close, descriptor_);
  }

  explicit operator bool() const { return descriptor_ >= 0; }
  int get() const { return descriptor_; }
  int release() { return std::exchange(descriptor_, -1); }

 private:
  int descriptor_;
};

/// Empty if /proc does not tell.
std::string path_of(int descriptor);
std::string read_link(const std::string& path);

}  // namespace counters::translator
