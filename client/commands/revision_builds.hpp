// Builds the revisions of --revisions, for `compare` and `explain`.
#pragma once

#include "client/connection/link.hpp"
#include "client/options/revision_options.hpp"
#include "experiments/revisions/revision_builder.hpp"

namespace counters::client {

/// The built trees, which last as long as this object.
class RevisionBuilds {
 public:
  /// Builds under an exclusive lease, and turns `spec` into a comparison of the revisions. Takes
  /// the variables that name the user's repository out of the commands' environment.
  RevisionBuilds(const RevisionOptions& options, v1::RunSpec& spec, Arguments& arguments,
                 Link& link);

  const engine::Path& trees() const { return builder_.trees(); }

 private:
  experiments::RevisionBuilder builder_;
};

}  // namespace counters::client
