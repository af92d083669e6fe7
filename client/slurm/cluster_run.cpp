#include "client/slurm/cluster_run.hpp"

#include <thread>

#include "client/connection/imports.hpp"
#include "client/connection/interruption.hpp"
#include "client/slurm/follower.hpp"
#include "engine/plan_workload.hpp"
#include "engine/process/spawn.hpp"
#include "engine/process/temporary_folder.hpp"
#include "experiments/elsewhere/parcel.hpp"
#include "experiments/elsewhere/relocation.hpp"
#include "proto/errors.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::client {
namespace {

/// Copies the files of --send or --revisions into the job's folder, and moves the commands there.
void place_files(remote::Job& job, const engine::Path& trees, const Elsewhere& elsewhere,
                 const JobFolder& folder) {
  v1::RunSpec& spec = *job.mutable_run()->mutable_spec();
  const engine::Path here = std::filesystem::current_path(), work = folder.path() / "work";
  experiments::Parcel parcel;
  if (trees.empty())
    parcel.add_named(elsewhere.sent);
  else
    parcel.add_built(spec, trees, elsewhere.sent);
  if (parcel.is_empty()) return;
  job.set_is_sent(true);
  folder.write("files", parcel.manifest().SerializeAsString());
  experiments::unpack(parcel.manifest(), work,
                      [&](const std::string& digest) { return parcel.source_of(digest); });
  experiments::keep_keys(spec, here, here);
  experiments::relocate(spec, trees.empty() ? here : trees, work);
}

void write_job(const remote::Job& job, const Arguments& arguments, const JobFolder& folder) {
  const v1::RunSpec& spec = job.run().spec();
  const bool copies_files = job.batches_size() > 1 && experiments::writes_files(spec);
  for (int task = 0; task < job.batches_size(); ++task) {
    remote::Assignment assignment;
    assignment.set_copies_files(copies_files);
    if (spec.has_suite() && spec.has_timeout()) *assignment.mutable_timeout() = spec.timeout();
    assignment.mutable_variables()->Add(arguments.variables.begin(), arguments.variables.end());
    for (const std::uint32_t unit : job.batches(task).units())
      (*assignment.mutable_units())[unit] = experiments::measurement_of(job, job.units(int(unit)));
    folder.write(fmt::format("tasks/{}", task), assignment.SerializeAsString());
  }
  folder.write("job", job.SerializeAsString());
}

remote::Job describe_job(const v1::SubmitRequest& request, const Elsewhere& elsewhere) {
  check_label(request.label());
  remote::Job job;
  v1::Run& run = *job.mutable_run();
  run.set_id(random_id());
  run.set_state(v1::QUEUED);
  run.set_label(request.label());
  run.set_version(COUNTERS_VERSION);
  *run.mutable_submitted() = current_time();
  *run.mutable_spec() = request.spec();
  if (request.has_revision()) *run.mutable_revision() = request.revision();
  if (!elsewhere.partition.value_or("").empty())
    job.add_options("--partition=" + *elsewhere.partition);
  for (const std::string& variable : engine::own_environment()) job.add_environment(variable);
  // A task keeps to --timeout by itself. Slurm can plan better if it knows, and counts in minutes.
  if (request.spec().has_suite() && request.spec().has_timeout())
    job.add_options(fmt::format(
        "--time={}",
        std::chrono::ceil<std::chrono::minutes>(from_proto(request.spec().timeout())).count() + 1));
  job.mutable_options()->Add(elsewhere.slurm_options.begin(), elsewhere.slurm_options.end());
  return job;
}

void cancel_job(const JobFolder& folder, const std::string& id) {
  folder.write("cancelled", "");
  cancel_tasks(id);
}

/// The folder goes only once the run is in the store.
v1::Response store_job(const Follower& follower, const JobFolder& folder,
                       const Arguments& arguments, Link& link) {
  v1::Response response = store_run(follower.gather(), link);
  if (response.has_store_error()) return response;
  forget_whereabouts(response.run().id(), arguments.destination);
  engine::remove_folder(folder.path());
  return response;
}

/// Follows the job to its end, or waits for the client that does.
v1::Response see_through(const Whereabouts& run, const Arguments& arguments, Link& link) {
  const JobFolder folder(run.folder);
  Descriptor lock;
  while (folder.has("job") && !(lock = folder.try_lock()))
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  if (!folder.has("job")) {
    v1::Request request;
    request.mutable_get()->set_name(run.id);
    forget_whereabouts(run.id, arguments.destination);
    return link.ask_stored(request);
  }
  Follower follower(folder);
  follower.await_end();
  return store_job(follower, folder, arguments, link);
}

}  // namespace

int run_on_cluster(v1::SubmitRequest request, const engine::Path& trees, const Arguments& arguments,
                   Link& link, Printed printed) {
  v1::RunSpec& spec = *request.mutable_spec();
  spec = engine::plan_workload(spec)->spec;
  const experiments::ClusterSize cluster =
      ask_cluster_size(arguments.elsewhere.partition.value_or(""));
  remote::Job job = describe_job(request, arguments.elsewhere);
  const std::string id = job.run().id();
  catch_interruptions();
  const JobFolder folder = JobFolder::create(id);
  const Descriptor lock = folder.try_lock();
  std::optional<Follower> follower;
  try {
    place_files(job, trees, arguments.elsewhere, folder);
    *job.mutable_run()->mutable_spec() = engine::plan_workload(job.run().spec())->spec;
    experiments::divide_job(job, cluster, {.environment = arguments.environment});
    write_job(job, arguments, folder);
    note_whereabouts({id, "", folder.path()}, arguments.destination);
    follower.emplace(folder).submit_missing();
  } catch (const std::exception&) {
    forget_whereabouts(id, arguments.destination);
    engine::remove_folder(folder.path());
    throw;
  }
  if (job.batches_size() == 1 && job.units_size() > 1 && cluster.nodes > 1 && !job.is_sent() &&
      experiments::writes_files(job.run().spec()))
    print_note(
        "benchmarks that write files in your folder stay on one node; with --send, each task gets "
        "a copy");
  if (request.detach()) {
    print_accepted(summarize_run(job.run()), arguments.format);
    return 0;
  }
  print_note(fmt::format("run {} is with Slurm, in {} task{}", short_id(id), job.batches_size(),
                         job.batches_size() == 1 ? "" : "s"));
  if (!follower->await_end()) cancel_job(folder, id);
  const v1::Response response = store_job(*follower, folder, arguments, link);
  const int status = print_run(response, arguments, printed);
  hint_at_sending(response.run().error().message());
  return status;
}

int await_cluster_run(const Whereabouts& run, const Arguments& arguments, Link& link) {
  return print_run(see_through(run, arguments, link), arguments);
}

int cancel_cluster_run(const Whereabouts& run, const Arguments& arguments, Link& link) {
  if (const JobFolder folder(run.folder); folder.has("job")) cancel_job(folder, run.id);
  const v1::Response response = see_through(run, arguments, link);
  print_result(summarize_run(response.run()), arguments.format);
  if (response.run().state() != v1::CANCELLED) print_note("the run had already ended");
  if (response.has_store_error()) throw to_failure(response.store_error());
  return 0;
}

}  // namespace counters::client
