// counters-worker: reads one job from the service, executes it and answers.
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "counters/worker/worker.pb.h"
#include "engine/doctor/doctor.hpp"
#include "engine/doctor/event_list.hpp"
#include "engine/doctor/known_loops.hpp"
#include "engine/doctor/verification.hpp"
#include "engine/plan_workload.hpp"
#include "engine/process/worker_process.hpp"
#include "proto/errors.hpp"
#include "proto/framing.hpp"

namespace counters::engine {
namespace {

std::optional<worker::Job> receive_job() {
  FrameReader frames;
  for (std::string bytes; !(bytes = receive_some(kWorkerSocket)).empty();) {
    frames.feed(bytes);
    worker::Job job;
    if (const auto whole = frames.next(); whole && job.ParseFromString(*whole)) return job;
  }
  return std::nullopt;
}

void answer(const v1::Response& response) {
  if (!send_all(kWorkerSocket, frame_response(response.SerializeAsString()))) _exit(1);
}

/// Limits the rate of progress reports, because each wakes the service, which may share the
/// measured core. The first word of an activity names its phase. A new phase is always reported,
/// since its first step may be long.
ProgressSink sparse_progress() {
  return [next = std::chrono::steady_clock::time_point(), phase = std::string()](
             const std::string& activity, double fraction) mutable {
    const auto now = std::chrono::steady_clock::now();
    const std::string first_word = activity.substr(0, activity.find(' '));
    if (std::exchange(phase, first_word) == first_word && now < next) return;
    next = now + std::chrono::milliseconds(200);
    v1::Response response;
    response.mutable_progress()->set_state(v1::RUNNING);
    response.mutable_progress()->set_activity(activity);
    response.mutable_progress()->set_fraction(fraction);
    answer(response);
  };
}

void send_part(const v1::Run& part) {
  v1::Response response;
  v1::Run& sent = *response.mutable_run();
  sent.set_state(v1::RUNNING);
  *sent.mutable_host() = part.host();
  *sent.mutable_cases() = part.cases();
  *sent.mutable_warnings() = part.warnings();
  answer(response);
}

v1::Lease ask_for_wide_cpus() {
  v1::Response request;
  request.mutable_lease();
  answer(request);
  const std::optional<worker::Job> job = receive_job();
  if (!job) throw Failure(Failure::kStopped, "the service has ended");
  return job->measure().lease();
}

v1::Run measure(const worker::Job::Measure& job) {
  const v1::Lease& lease = job.lease();
  if (job.has_umask()) umask(job.umask());
  HeldCores cores(lease, ask_for_wide_cpus);
  return plan_workload(job.spec())
      ->measure(cores,
                {.environment = {job.environment().begin(), job.environment().end()},
                 .run_id = lease.run_id(),
                 .lease = kWorkerSocket,
                 .earlier = {lease.earlier().begin(), lease.earlier().end()},
                 .on_part = send_part},
                sparse_progress());
}

v1::Response execute(const worker::Job& job) {
  v1::Response response;
  const std::optional<int> free_cpu =
      job.has_free_cpu() ? std::optional<int>(job.free_cpu()) : std::nullopt;
  if (free_cpu) move_thread({*free_cpu});
  try {
    if (job.has_measure()) {
      *response.mutable_run() = measure(job.measure());
    } else if (job.has_events()) {
      *response.mutable_events() = list_events(job.events());
    } else if (job.has_verify()) {
      if (!free_cpu)
        throw Failure(
            Failure::kBusy,
            "runs hold every core, and verifying would disturb them; try again when one is free");
      *response.mutable_diagnosis() = verify_counters();
    } else {
      *response.mutable_diagnosis() =
          diagnose(free_cpu, {job.leased_cpus().begin(), job.leased_cpus().end()});
    }
  } catch (const std::exception& exception) {
    *response.mutable_error() = to_error(exception);
  }
  return response;
}

}  // namespace
}  // namespace counters::engine

int main(int argc, char** argv) {
  if (argc == 3 && argv[1] == counters::engine::kKnownLoopOption) {
    counters::engine::known_loop(std::max(std::strtoull(argv[2], nullptr, 10), 1ULL));
    return 0;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // If memory runs out, the OOM killer picks the worker first.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  const auto job = counters::engine::receive_job();
  if (!job) {
    fmt::print(stderr, "counters-worker is started by countersd and counterctl, not by hand\n");
    return 2;
  }
  if (getppid() != job->service_pid()) return 1;  // The service ended before the prctl.
  counters::engine::answer(counters::engine::execute(*job));
}
