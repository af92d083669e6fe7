// PAPI's event set for cycles and instructions.
#pragma once

#include <papi.h>

#include <array>
#include <stdexcept>
#include <string>

namespace overhead {

/// Throws std::runtime_error where PAPI cannot count.
class PapiEvents {
 public:
  using Values = std::array<long long, 2>;
  static constexpr std::size_t kInstructions = 1;

  PapiEvents() {
    require(PAPI_library_init(PAPI_VER_CURRENT));
    require(PAPI_create_eventset(&set_));
    require(PAPI_add_event(set_, PAPI_TOT_CYC));
    require(PAPI_add_event(set_, PAPI_TOT_INS));
  }
  PapiEvents(const PapiEvents&) = delete;
  ~PapiEvents() { PAPI_shutdown(); }

  int set() const noexcept { return set_; }

  static void require(int status) {
    if (status < 0) throw std::runtime_error(std::string("PAPI: ") + PAPI_strerror(status));
  }

 private:
  int set_ = PAPI_NULL;
};

}  // namespace overhead
