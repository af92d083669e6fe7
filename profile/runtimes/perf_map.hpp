// Reads /tmp/perf-PID.map, in which a runtime names the code that it generates.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/descriptor.hpp"
#include "profile/runtimes/runtimes.hpp"

namespace counters::profile {

class PerfMap {
 public:
  using Names = std::map<std::uint64_t, std::string>;  ///< By address.

  /// Notes where the process's map is, and whose it has to be. Call it while the process lives;
  /// otherwise it is taken to be ours, and to have started at `started`. The file may come later.
  PerfMap(pid_t process, std::chrono::system_clock::time_point started);

  /// Sets the names of those addresses in `names` that the map covers. Where lines overlap, the
  /// last one counts. Returns why the file was not read, if there is one.
  std::optional<std::string> read(Names& names);
  /// After read(): removes the file if its runtime wrote it only for `switches`, and with it the
  /// logs that Node then leaves in its working folder. That may be `folder`.
  void remove_if_caused_by(const RuntimeSwitches& switches, const std::string& folder) const;

 private:
  Descriptor open_file() const;

  Descriptor folder_, file_;
  std::string name_;
  pid_t own_id_;  ///< In the process's own namespace.
  uid_t user_;
  std::chrono::system_clock::time_point started_;
  std::string working_folder_, words_;
  std::vector<std::string> environment_;
  const Runtime* writer_ = nullptr;
};

}  // namespace counters::profile
