// The end of what commands write to standard error, however much that is.
#pragma once

#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "proto/descriptor.hpp"

namespace counters::engine {

class ErrorTail {
 public:
  /// A thread empties the pipe, on CPUs outside `leased` if there are any.
  explicit ErrorTail(const std::vector<int>& leased);
  ~ErrorTail();

  int writing_end() const { return writing_.get(); }
  /// The last bytes since the call before. Requires that the writers have ended.
  std::string take();

 private:
  bool read_some();

  Descriptor reading_, writing_;
  std::pair<Descriptor, Descriptor> wake_ = socket_pair();
  std::mutex mutex_;
  std::string tail_;
  std::jthread thread_;
};

}  // namespace counters::engine
