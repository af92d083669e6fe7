// The protocol between the engine and counters-launcher, which are always of the same version.
//
// For each execution the engine sends a Request and its strings. The launcher's child answers with
// its process id, and waits for one byte before it calls exec; if the fork fails, the launcher
// answers with minus errno instead. When the command has ended, the launcher sends an Outcome.
#pragma once

#include <sys/resource.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>

namespace counters::launcher {

// The descriptors that the launcher inherits, besides 0 to 2, which it shares with its commands.
inline constexpr int kControl = 3;
/// The launcher holds this socket open until every descendant is gone. If the socket's peer closes
/// it, the launcher kills the descendants.
inline constexpr int kLease = 4;
inline constexpr int kRegions = 5;

/// The descriptor number under which a command gets kRegions: higher than those that shell scripts
/// use, if RLIMIT_NOFILE allows.
inline int regions_in_command() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur > 199 ? 199 : static_cast<int>(limit.rlim_cur) - 1;
}

/// Followed by NUL-terminated strings: directory, input, output, program, the arguments, the
/// environment. If the output is empty, the command inherits the launcher's standard output.
struct Request {
  /// If not 0, the command's descendants live until the launcher ends. 64 bits wide, like the
  /// deadline, so that the struct has no padding.
  std::int64_t keeps_descendants = 0;
  std::uint32_t arguments = 0;
  std::uint32_t string_bytes = 0;
  /// On the monotonic clock. The launcher enforces it even if the engine is suspended.
  std::int64_t deadline_ns = 0;
};

struct Usage {
  std::int64_t user_ns = 0, system_ns = 0;
  std::int64_t minor_faults = 0, major_faults = 0, waits = 0, preemptions = 0;
  std::int64_t blocks = 0;  ///< 512-byte blocks read from or written to disks.
};

enum class Step : std::int32_t { kNone, kDirectory, kInput, kOutput, kExec };

struct Outcome {
  Step failed_step = Step::kNone;
  std::int32_t error = 0;
  std::int32_t status = 0;  ///< The wait status.
  /// Descendants that outlived the command. At most 1 if the request keeps descendants.
  std::int32_t stragglers = 0;
  std::int64_t wall_ns = 0;
  // The time that the command's first thread spent on a CPU, and waiting for one. Negative if
  // unknown.
  std::int64_t running_ns = -1, queued_ns = -1;
  /// How long the launcher waited for a CPU after the command's end woke it. The launcher saw
  /// the end that much too late.
  std::int64_t launcher_queued_ns = 0;
  bool had_threads = false;  ///< The command's first process had more than one thread.
  std::int64_t max_rss_bytes = 0;
  /// The child's size before its exec, which is a floor for `max_rss_bytes`.
  std::int64_t forked_rss_bytes = 0;
  Usage usage;  ///< Of all the command's processes, from the exec on.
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
