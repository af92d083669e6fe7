// A sampling event on one CPU, and the buffer that the kernel writes its records to.
#pragma once

#include <memory>
#include <optional>

#include "base/descriptor.hpp"
#include "profile/recording/address_spaces.hpp"

namespace counters::profile {

struct SampledEvent {
  bool is_cycles = true;  ///< Else the CPU clock.
  bool has_kernel = true;
};

struct Losses {
  std::uint64_t samples = 0, throttles = 0;
};

class Ring {
 public:
  struct Request {
    SampledEvent event;
    std::uint64_t period = 0;
    pid_t process = 0;  ///< It is sampled from its next exec, with its threads and children.
    int cpu = 0;
    std::size_t bytes = 0;  ///< A power of two.
  };

  /// Empty, with errno set, if the kernel refuses.
  static std::optional<Ring> open(const Request& request);

  int descriptor() const { return event_.get(); }
  /// Appends what has arrived, and frees its room.
  void drain(std::vector<Record>& records);
  Losses losses() const;

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(char* start) const;
  };
  using Memory = std::unique_ptr<char, Unmap>;

  Ring(Descriptor event, Memory memory) : event_(std::move(event)), memory_(std::move(memory)) {}
  void decode(std::string_view bytes, std::vector<Record>& records);

  Descriptor event_;
  Memory memory_;
  Losses reported_;
};

}  // namespace counters::profile
