#include "client/slurm/follower.hpp"

#include <map>
#include <thread>

#include "client/connection/interruption.hpp"
#include "client/output/output.hpp"
#include "client/output/progress.hpp"
#include "experiments/elsewhere/gathering.hpp"
#include "proto/errors.hpp"
#include "proto/foreign_runs.hpp"

namespace counters::client {
namespace {

constexpr std::size_t kMostAttempts = 3;

}  // namespace

Follower::Follower(JobFolder folder)
    : folder_(std::move(folder)), finished_(folder_.numbers_in("results")) {
  folder_.read("job", job_);
}

std::vector<int> Follower::missing_tasks() const {
  std::vector<int> tasks;
  const auto has_result = [&](std::uint32_t unit) { return finished_.contains(unit); };
  for (int task = 0; task < job_.batches_size(); ++task) {
    if (!std::ranges::all_of(job_.batches(task).units(), has_result)) tasks.push_back(task);
  }
  return tasks;
}

// The attempt is noted first, so that a client that dies here cannot cause one too many.
void Follower::submit_missing() {
  folder_.write(fmt::format("attempts/{}", folder_.numbers_in("attempts").size()), "");
  submit_tasks(job_, missing_tasks(), folder_.path());
}

v1::Progress Follower::progress() const {
  v1::Progress progress;
  progress.set_fraction(static_cast<double>(finished_.size()) / job_.units_size());
  // The queue was seen before the results.
  const int missing = static_cast<int>(missing_tasks().size());
  const int running = std::min(queue_.running, missing),
            pending = std::min(queue_.pending, missing - running);
  progress.set_activity(fmt::format("tasks: {} running, {} pending{}, {} done", running, pending,
                                    queue_.reason.empty() ? "" : " (" + queue_.reason + ")",
                                    job_.batches_size() - missing));
  return progress;
}

// Every question loads the controller, which all users share, so they get rarer.
bool Follower::check_queue(std::chrono::steady_clock::time_point now) try {
  using namespace std::chrono_literals;
  next_check_ = now + std::clamp<Nanoseconds>((now - began_) / 20, 1s, 30s);
  queue_ = ask_queue(job_.run().id());
  if (queue_.running + queue_.pending > 0) last_active_ = now;
  // On a dead node, a task can go on ending for ever.
  if (last_active_ == now || (queue_.ending > 0 && now < last_active_ + 90s)) return true;
  // Changing a folder makes NFS read it anew.
  folder_.write("results/looked", "");
  finished_ = folder_.numbers_in("results");
  if (missing_tasks().empty()) return false;
  if (queue_.has_cancelled) folder_.write("cancelled", "");
  if (queue_.has_cancelled || folder_.numbers_in("attempts").size() >= kMostAttempts) return false;
  print_note(fmt::format("{} of {} tasks ended without all their results, and are tried again",
                         missing_tasks().size(), job_.batches_size()));
  submit_missing();
  return true;
} catch (const Failure& failure) {
  if (failure.code() != Failure::kWorkload) throw;
  if (std::exchange(trouble_, failure.what()) != trouble_)
    print_warning("still waiting, although " + trouble_);
  return true;
}

bool Follower::await_end() {
  for (ProgressDisplay display; !was_interrupted(); display.refresh()) {
    const auto now = std::chrono::steady_clock::now();
    finished_ = folder_.numbers_in("results");
    if (missing_tasks().empty() || folder_.has("cancelled")) return true;
    if (now >= next_check_) {
      display.clear();
      if (!check_queue(now)) return true;
    }
    display.set(progress());
    display.refresh();
    std::this_thread::sleep_for(std::clamp<Nanoseconds>(
        (now - began_) / 200, std::chrono::milliseconds(50), std::chrono::seconds(1)));
  }
  return false;
}

v1::Run Follower::read_unit(std::uint32_t unit, int task) const {
  const std::string file = fmt::format("results/{}", unit);
  if (!folder_.has(file)) {
    if (folder_.has("cancelled")) throw Failure(Failure::kWorkload, "it was cancelled");
    const std::optional<std::string> log = folder_.last_line_of_log(task);
    throw Failure(Failure::kWorkload, "its task gave no result in {} tries{}",
                  folder_.numbers_in("attempts").size(),
                  !log ? fmt::format(", and no log; if the nodes do not share {}, name a folder "
                                     "that they do in COUNTERS_SHARED_DIR",
                                     folder_.path().parent_path().string())
                  : log->empty() ? ""
                                 : "; its log ends: " + *log);
  }
  v1::Run run;
  folder_.read(file, run);
  if (!run.has_spec() && !run.has_error()) throw Failure(Failure::kWorkload, "its result is empty");
  if (run.cases().empty()) return run;
  run.set_id(job_.run().id());
  *run.mutable_submitted() = job_.run().submitted();
  try {
    check_foreign_run(run);
  } catch (const Failure& failure) {
    throw Failure(Failure::kWorkload, "its result is damaged: {}", failure.what());
  }
  return run;
}

v1::Run Follower::gather() const {
  std::map<std::uint32_t, int> tasks;
  for (int task = 0; task < job_.batches_size(); ++task) {
    for (const std::uint32_t unit : job_.batches(task).units()) tasks[unit] = task;
  }
  bool is_whole = true;
  v1::Run run = experiments::gather(job_, [&](std::uint32_t unit) {
    is_whole = is_whole && folder_.has(fmt::format("results/{}", unit));
    return read_unit(unit, tasks[unit]);
  });
  if (is_whole || !folder_.has("cancelled")) return run;
  run.set_state(v1::CANCELLED);
  run.clear_error();
  run.clear_comparison();
  return run;
}

}  // namespace counters::client
