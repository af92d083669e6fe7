// The pipes that commands write their output and their errors to, however much that is.
#pragma once

#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "base/descriptor.hpp"

namespace counters::engine {

class OutputPipes {
 public:
  struct Written {
    std::uint64_t output_bytes = 0;
    std::string error_tail;
  };

  /// A thread empties the pipes, on CPUs outside `leased` if there are any. It keeps the last
  /// `tail_bytes` of the errors, and nothing of the output.
  OutputPipes(const std::vector<int>& leased, std::size_t tail_bytes);
  ~OutputPipes();

  int output_end() const { return output_.writing.get(); }
  int error_end() const { return errors_.writing.get(); }

  /// What came since the call before. Requires that the writers have ended.
  Written take();

 private:
  struct Pipe {
    Pipe();
    Descriptor reading, writing;
    bool is_large = false;
  };

  void keep_draining();
  /// Returns how many bytes there were.
  std::size_t drain_once();

  Pipe output_, errors_;
  Descriptor null_;
  std::size_t tail_bytes_;
  std::pair<Descriptor, Descriptor> wake_ = socket_pair();
  std::mutex mutex_;
  Written written_;
  std::jthread thread_;
};

}  // namespace counters::engine
