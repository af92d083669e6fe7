#include "base/process.hpp"

#include <fcntl.h>
#include <google/protobuf/stubs/common.h>
#include <unistd.h>

#include <csignal>

#include "base/descriptor.hpp"

#if GOOGLE_PROTOBUF_VERSION >= 4022000
#include <absl/log/globals.h>
#else
#include <google/protobuf/stubs/logging.h>
#endif

namespace counters {
namespace {

/// Opens /dev/null on any of descriptors 0 to 2 that is closed. Otherwise a socket or the store
/// could get that number, and receive the program's output.
void reserve_standard_descriptors() {
  for (;;) {
    Descriptor null(open("/dev/null", O_RDONLY));  // Read-only, so that writing still fails.
    if (!null || null.get() > STDERR_FILENO) return;
    null.release();
  }
}

}  // namespace

void silence_protobuf() {
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal);
#else
  google::protobuf::SetLogHandler(nullptr);
#endif
}

void prepare_process() {
  reserve_standard_descriptors();
  signal(SIGCHLD, SIG_DFL);     // If SIGCHLD were ignored, wait() would get no exit status.
  signal(SIGXFSZ, [](int) {});  // Make a file size limit a write error, like a full disk.
  silence_protobuf();
}

}  // namespace counters
