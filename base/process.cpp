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

/// With one of descriptors 0 to 2 closed, output could end up in a socket or in the store.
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
  signal(SIGCHLD, SIG_DFL);     // Ignored, it would leave no status to wait for.
  signal(SIGXFSZ, [](int) {});  // A file size limit is to be an error, like a full disk.
  silence_protobuf();
}

}  // namespace counters
