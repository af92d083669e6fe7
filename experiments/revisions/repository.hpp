// The user's git repository, which is only ever read. Every function throws an INVALID Failure.
#pragma once

#include <string>

#include "counters/v1/spec.pb.h"
#include "engine/host/system_files.hpp"

namespace counters::experiments {

/// The name for the work tree as it stands.
inline constexpr char kWorkTree[] = ".";

class Repository {
 public:
  /// The one that holds `folder`.
  explicit Repository(const engine::Path& folder);

  const engine::Path& top() const { return top_; }
  /// For a name that git does not know, the error says how to fetch it.
  v1::Revision resolve(const std::string& name) const;
  /// How to get missing history, if this is a shallow clone. Otherwise empty.
  std::string shallow_remedy() const;

 private:
  engine::Path top_;
};

}  // namespace counters::experiments
