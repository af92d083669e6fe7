// Remembers the runs that are on another host or on a cluster, until they are stored here.
#pragma once

#include <filesystem>

#include "client/connection/link.hpp"

namespace counters::client {

struct Whereabouts {
  std::string id;
  std::string host;    ///< Empty for a cluster.
  std::string folder;  ///< Of a cluster's job.
  std::filesystem::file_time_type noted{};
};

/// Warns if it cannot.
void note_whereabouts(const Whereabouts& run, const Destination& destination);
void forget_whereabouts(const std::string& id, const Destination& destination);

/// Oldest first.
std::vector<Whereabouts> list_whereabouts(const Destination& destination);

/// By the start of its id, or by `last` if it is newer than the newest run of the store. With --on
/// slurm, only a cluster's run is found.
std::optional<Whereabouts> find_whereabouts(const std::string& name, const Arguments& arguments,
                                            Link& link);

}  // namespace counters::client
