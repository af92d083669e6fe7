// How a service is set up. The default limits are higher than ordinary use needs.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/quantities.hpp"
#include "daemon/scheduling/topology.hpp"

namespace spdlog {
class logger;
}

namespace counters::service {

struct Limits {
  std::size_t connections_per_user = 256;
  std::size_t queued_per_user = 1000;  ///< Runs and leases, waiting or running.
  std::size_t unsent_bytes_per_user = std::size_t{256} << 20;
  std::size_t spec_bytes = std::size_t{512} << 10;
  std::size_t environment_bytes = std::size_t{256} << 10;
  std::optional<std::uint64_t> run_memory;  ///< The machine's free memory is a limit too.
  Nanoseconds run_duration = std::chrono::hours(24);
  Nanoseconds lease_duration = std::chrono::hours(24);
  Nanoseconds lock_wait = std::chrono::minutes(10);  ///< For cores that another service holds.
  Nanoseconds stall = std::chrono::seconds(30);      ///< A pause in sending or reading a frame.
};

struct Options {
  std::filesystem::path state_dir;
  std::vector<Core> cores;
  /// An embedded service lives as long as one client, so it takes no detached run.
  bool embedded = false;
  /// False inside a measured command, whose run holds the locks already.
  bool locks_cores = true;
  std::string socket;  ///< Only for `status` to show.
  Limits limits;
  std::filesystem::path worker;
  std::filesystem::path root = "/";        ///< Holds the /proc and /sys that describe `cores`.
  std::shared_ptr<spdlog::logger> logger;  ///< May be null.
};

}  // namespace counters::service
