// Where sockets and stores are, for the daemon and its clients alike.
#pragma once

#include <sys/types.h>

#include <filesystem>

#include "base/descriptor.hpp"

namespace counters::service {

inline constexpr char kSystemSocket[] = "/run/counters/countersd.sock";

/// `counters/` under $XDG_STATE_HOME, whose default is ~/.local/state.
std::filesystem::path default_state_dir();
/// `counters/` under $XDG_CACHE_HOME, whose default is ~/.cache.
std::filesystem::path cache_dir();
/// Under $XDG_RUNTIME_DIR, or else in the default state directory.
std::filesystem::path user_socket();
std::filesystem::path store_path(const std::filesystem::path& state_dir);

/// Creates `directory` and any missing parents, by default private to their owner. Returns 0 or an
/// errno.
[[nodiscard]] int make_directories(const std::filesystem::path& directory, mode_t mode = 0700);
/// Locks `directory` against other processes. Anyone who can read the directory can hold the lock,
/// so after two seconds of waiting this returns without it.
Descriptor lock_directory(const std::filesystem::path& directory);

}  // namespace counters::service
