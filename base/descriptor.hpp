// An owned file descriptor.
#pragma once

#include <utility>

namespace counters {

class Descriptor {
 public:
  /// A negative number gives an empty descriptor.
  explicit Descriptor(int number = -1) noexcept : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const noexcept { return number_ >= 0; }
  int get() const noexcept { return number_; }
  int release() noexcept { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// Two connected Unix stream sockets, closed on exec.
std::pair<Descriptor, Descriptor> socket_pair();

}  // namespace counters
