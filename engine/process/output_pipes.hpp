// The pipes for commands' standard output and standard error. They accept any amount of data.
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
    std::string output, error_tail;
  };

  /// Starts a thread that drains the pipes, on CPUs outside `leased` if there are any. The thread
  /// keeps the last `tail_bytes` of standard error, and only counts the bytes of standard output.
  OutputPipes(const std::vector<int>& leased, std::size_t tail_bytes);
  ~OutputPipes();

  int output_end() const { return output_.writing.get(); }
  int error_end() const { return errors_.writing.get(); }

  /// From now on, also keeps the first `bytes` of standard output.
  void keep_output(std::size_t bytes);
  /// What was written since the previous call. The writers must have ended.
  Written take();

 private:
  struct Pipe {
    Pipe();
    Descriptor reading, writing;
    bool is_large = false;
  };

  void keep_draining();
  /// Returns how many bytes it drained from the two pipes.
  std::size_t drain_once();

  Pipe output_, errors_;
  Descriptor null_;
  std::size_t tail_bytes_;
  std::pair<Descriptor, Descriptor> wake_ = socket_pair();
  std::mutex mutex_;
  Written written_;
  std::size_t kept_output_bytes_ = 0;
  std::jthread thread_;
};

}  // namespace counters::engine
