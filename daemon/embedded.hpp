// The service on a thread of the client's own process.
#pragma once

#include <filesystem>
#include <thread>

#include "base/descriptor.hpp"

namespace counters::service {

class EmbeddedService {
 public:
  /// Serves `socket` until its other end closes. Throws Failure if the topology cannot be read.
  EmbeddedService(const std::filesystem::path& state_dir, Descriptor socket);

 private:
  std::jthread thread_;
};

}  // namespace counters::service
