// Owned anonymous memory, page-aligned.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

#include "base/failure.hpp"
#include "base/quantities.hpp"

namespace counters::engine {

class Mapping {
 public:
  Mapping() = default;

  static Mapping writable(std::size_t bytes) { return {bytes, PROT_READ | PROT_WRITE, 0}; }

  /// Read-only zeros that take no memory. The first read of each base page causes one page fault.
  static Mapping untouched(std::size_t bytes) {
    Mapping mapping(bytes, PROT_READ, MAP_NORESERVE);
    madvise(mapping.data(), bytes, MADV_NOHUGEPAGE);  // Fails only where there are no huge pages.
    return mapping;
  }

  std::byte* data() const { return data_.get(); }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(std::byte* data) const { munmap(data, bytes); }
  };

  Mapping(std::size_t bytes, int protection, int flags) {
    void* data = mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    if (data == MAP_FAILED) {
      throw Failure(Failure::kWorkload, "cannot map {}: {}; choose a smaller size",
                    approximate_size(static_cast<double>(bytes)), errno_text());
    }
    data_ = {static_cast<std::byte*>(data), Unmap{bytes}};
  }

  std::unique_ptr<std::byte, Unmap> data_{nullptr, Unmap{0}};
};

}  // namespace counters::engine
