// All the code that a profile has met. Each file is held open, so it may be deleted meanwhile.
#pragma once

#include <sys/types.h>

#include "profile/symbols/module.hpp"

namespace counters::profile {

// These stand in a stack as if they were functions.
inline constexpr char kKernel[] = "[kernel]";
inline constexpr char kSleeping[] = "[sleeping]";
inline constexpr char kWaitingForCore[] = "[waiting for a core]";
inline constexpr char kNotSampled[] = "[not sampled]";
inline constexpr char kStackCut[] = "[stack cut]";
inline constexpr char kAnonymousCode[] = "[anonymous code]";

class Modules {
 public:
  /// Code that is in no file, or a file that cannot be read.
  Module& named(const std::string& name);
  /// Files of the same path and contents share a module. The user's own files are copied, as they
  /// may be overwritten. Throws Failure if that has happened to one that was too large for it.
  Module& of_file(const std::string& path, OpenedFile file);

  auto begin() { return modules_.begin(); }
  auto end() { return modules_.end(); }

 private:
  using Key = std::pair<std::string, std::string>;  ///< The path, and ElfFile::identity().

  std::map<Key, Module> modules_;
  struct Known {
    std::tuple<off_t, time_t, long> version;  ///< The file's size, and when it was written.
    Module* module = nullptr;
    bool is_read_in_place = false;
  };
  std::map<std::tuple<dev_t, ino_t, std::string>, Known> known_files_;
};

}  // namespace counters::profile
