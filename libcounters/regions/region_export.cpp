#include "libcounters/regions/region_export.hpp"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdlib>

#include "counters/regions.hpp"
#include "libcounters/events/text.hpp"

namespace counters::detail {
namespace {

int destination = -1;
struct stat destination_at_start;
std::atomic<bool> is_wanted = false;

/// Runs before the program's own code, which could close or reuse the descriptor.
[[gnu::constructor(101)]] void note_destination() {
  const char* text = secure_getenv("COUNTERS_REGIONS_FD");
  const auto number = text != nullptr ? parse_number(trim(text)) : std::nullopt;
  if (number && *number <= INT_MAX &&
      fstat(static_cast<int>(*number), &destination_at_start) == 0) {
    destination = static_cast<int>(*number);
  }
}

/// Whether the descriptor still refers to the same file. The program may have reused its number.
bool is_same_destination() {
  struct stat now {};
  return fstat(destination, &now) == 0 && now.st_dev == destination_at_start.st_dev &&
         now.st_ino == destination_at_start.st_ino;
}

void write_all(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(destination, bytes.data(), bytes.size());
    if (written > 0) {
      bytes.remove_prefix(written);
    } else if (written < 0 && errno == EAGAIN) {
      pollfd writable{.fd = destination, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else if (written == 0 || errno != EINTR) {
      return;
    }
  }
}

/// If the reader has gone, SIGPIPE must not change how the program exits.
void write_without_sigpipe(std::string_view bytes) {
  sigset_t sigpipe;
  sigset_t before;
  sigemptyset(&sigpipe);
  sigaddset(&sigpipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &sigpipe, &before);
  errno = 0;
  write_all(bytes);
  const timespec no_wait{};
  if (errno == EPIPE) sigtimedwait(&sigpipe, nullptr, &no_wait);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

/// Runs after the program's static destructors and atexit functions, in which regions may still
/// end.
[[gnu::destructor(101)]] void export_regions() {
  if (!is_wanted || destination < 0 || !is_same_destination()) return;
  try {
    bool has_regions = false;
    for_each_region([&](const RegionTotal&) { has_regions = true; });
    if (has_regions) write_without_sigpipe(regions_json() + "\n");
  } catch (const std::exception&) {
    // Out of memory. Write nothing: the reader cannot mistake a missing line for a count.
  }
}

}  // namespace

void export_regions_at_exit() noexcept { is_wanted = true; }

}  // namespace counters::detail
