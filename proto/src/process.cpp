#include "proto/process.hpp"

#include <fcntl.h>
#include <google/protobuf/stubs/logging.h>
#include <unistd.h>

#include <csignal>

#include "proto/descriptor.hpp"

namespace counters {
namespace {

/// With one of descriptors 0 to 2 closed, output could end up in a socket or in the store.
void reserve_standard_descriptors() {
  for (;;) {
    Descriptor null(open("/dev/null", O_RDONLY));  // Read-only, so that writing still fails.
    if (!null || null.get() > STDERR_FILENO) return;
    null.release();
  }
}

}  // namespace

void prepare_process() {
  reserve_standard_descriptors();
  signal(SIGCHLD, SIG_DFL);     // Ignored, it would leave no status to wait for.
  signal(SIGXFSZ, [](int) {});  // A file size limit is to be an error, like a full disk.
  google::protobuf::SetLogHandler(nullptr);  // A peer's bad bytes get an answer, not a log line.
}

}  // namespace counters
