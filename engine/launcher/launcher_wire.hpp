// Between the engine and counters-launcher, which are always of one version.
//
// For each execution the engine sends a Request and its strings. The launcher's child answers with
// its process id (or the launcher with minus errno), and waits for one byte before its exec. The
// launcher then sends an Outcome.
#pragma once

#include <sys/resource.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>

namespace counters::launcher {

// The launcher's descriptors beyond the three that its commands share.
inline constexpr int kControl = 3;
inline constexpr int kLease = 4;  ///< Held until every descendant is gone; its end ends them.
inline constexpr int kRegions = 5;

/// Where a command finds kRegions: above what shell scripts use, if the limit allows.
inline int regions_in_command() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur > 199 ? 199 : static_cast<int>(limit.rlim_cur) - 1;
}

/// The strings end in zero bytes: directory, input, output, program, the arguments, the
/// environment. An empty output stands for the launcher's own.
struct Request {
  /// If not 0, they live until the launcher ends. As wide as the deadline, to leave no padding.
  std::int64_t keeps_descendants = 0;
  std::uint32_t arguments = 0;
  std::uint32_t string_bytes = 0;
  std::int64_t deadline_ns =
      0;  ///< On the monotonic clock. It holds even if the engine is suspended.
};

struct Usage {
  std::int64_t user_ns = 0, system_ns = 0;
  std::int64_t minor_faults = 0, major_faults = 0, waits = 0, preemptions = 0;
  std::int64_t blocks = 0;  ///< Of 512 bytes, read from or written to disks.
};

enum class Step : std::int32_t { kNone, kDirectory, kInput, kOutput, kExec };

struct Outcome {
  Step failed_step = Step::kNone;
  std::int32_t error = 0;
  std::int32_t status = 0;      ///< As from wait.
  std::int32_t stragglers = 0;  ///< Descendants that outlived the command; at most 1 if kept.
  std::int64_t wall_ns = 0;
  // Its first thread's time on a CPU, and its wait for one. Negative if unknown.
  std::int64_t running_ns = -1, queued_ns = -1;
  std::int64_t launcher_queued_ns =
      0;                     ///< After the end woke it, so it saw the end that much later.
  bool had_threads = false;  ///< Its first process had more than one.
  std::int64_t max_rss_bytes = 0;
  std::int64_t forked_rss_bytes = 0;  ///< Before the exec, which no peak can lie below.
  Usage usage;                        ///< Of all its processes, from the exec on.
};

/// False if the peer has gone.
inline bool send_whole(int socket, const void* data, std::size_t bytes) {
  for (const char* next = static_cast<const char*>(data); bytes > 0;) {
    const ssize_t sent = send(socket, next, bytes, MSG_NOSIGNAL);
    if (sent < 0 && errno == EINTR) continue;
    if (sent < 0) return false;
    next += sent;
    bytes -= sent;
  }
  return true;
}

inline bool receive_whole(int socket, void* data, std::size_t bytes) {
  for (char* next = static_cast<char*>(data); bytes > 0;) {
    const ssize_t received = recv(socket, next, bytes, MSG_WAITALL);
    if (received < 0 && errno == EINTR) continue;
    if (received <= 0) return false;
    next += received;
    bytes -= received;
  }
  return true;
}

}  // namespace counters::launcher
