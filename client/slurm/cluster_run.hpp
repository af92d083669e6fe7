// `--on slurm`: a run as a job array, from its submission to the store. Each function returns the
// exit status.
#pragma once

#include "client/connection/whereabouts.hpp"
#include "client/output/output.hpp"
#include "engine/host/system_files.hpp"

namespace counters::client {

/// `trees` holds the commands of --revisions, and is empty otherwise.
int run_on_cluster(v1::SubmitRequest request, const engine::Path& trees, const Arguments& arguments,
                   Link& link, Printed printed);

/// Ctrl-C leaves the run going.
int await_cluster_run(const Whereabouts& run, const Arguments& arguments, Link& link);
int cancel_cluster_run(const Whereabouts& run, const Arguments& arguments, Link& link);

}  // namespace counters::client
