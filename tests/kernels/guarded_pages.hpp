// Memory in which a read before the start or past the end crashes.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <span>
#include <system_error>

namespace counters::kernels {

class GuardedPages {
 public:
  /// Rounds `bytes` up to whole pages.
  explicit GuardedPages(std::size_t bytes) : bytes_((bytes + page_ - 1) / page_ * page_) {
    void* mapping =
        mmap(nullptr, bytes_ + 2 * page_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
    start_ = static_cast<char*>(mapping) + page_;
    if (mprotect(start_, bytes_, PROT_READ | PROT_WRITE) != 0) {
      throw std::system_error(errno, std::generic_category(), "mprotect");
    }
  }
  GuardedPages(const GuardedPages&) = delete;
  GuardedPages& operator=(const GuardedPages&) = delete;
  ~GuardedPages() { munmap(start_ - page_, bytes_ + 2 * page_); }

  template <typename T>
  std::span<T> elements() {
    return {reinterpret_cast<T*>(start_), bytes_ / sizeof(T)};
  }

 private:
  std::size_t page_ = sysconf(_SC_PAGESIZE);
  std::size_t bytes_;
  char* start_;
};

}  // namespace counters::kernels
