#include "base/descriptor.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include "base/failure.hpp"

namespace counters {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

std::pair<Descriptor, Descriptor> socket_pair() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw Failure(Failure::kInternal, "cannot make a socket pair: {}", errno_text());
  }
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace counters
