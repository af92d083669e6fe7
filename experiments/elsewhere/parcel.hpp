// Files that are to be copied into a working folder on another machine.
#pragma once

#include <functional>
#include <map>

#include "counters/remote/remote.pb.h"
#include "engine/host/system_files.hpp"

namespace counters::experiments {

/// The absolute path of what --send names, and its place in the working folder. A path below the
/// current folder keeps its place, and any other only its name.
std::pair<engine::Path, engine::Path> place_named(const std::string& name);

/// Each function throws Failure for a file that cannot be read or written.
class Parcel {
 public:
  /// What the user named with --send. They go into `folder` of the parcel.
  void add_named(const std::vector<std::string>& paths, const engine::Path& folder = "");
  /// The trees below `trees` that the commands of `spec` run in, each with the `named` files.
  /// Inputs from outside the trees are added too, and `spec` then names those copies.
  void add_built(v1::RunSpec& spec, const engine::Path& trees,
                 const std::vector<std::string>& named);

  bool is_empty() const { return entries_.empty(); }
  remote::Manifest manifest() const;
  const engine::Path& source_of(const std::string& digest) const;
  /// Passes on the file in pieces. Throws before it returns if the file has changed since it was
  /// added.
  void read(const std::string& digest, const std::function<void(std::string_view)>& take) const;

 private:
  /// A folder comes with all that is in it, except `.git`.
  void add(const engine::Path& source, const engine::Path& place, bool follows_link);

  std::map<engine::Path, remote::Manifest::Entry> entries_;
  std::map<std::string, engine::Path> sources_;  ///< By digest.
};

/// Makes the manifest's entries in `folder`, each file as a copy of what `source_of` gives for its
/// digest. Entries that exist already stay as they are. Nothing is written outside the folder.
void unpack(const remote::Manifest& manifest, const engine::Path& folder,
            const std::function<engine::Path(const std::string&)>& source_of);

}  // namespace counters::experiments
