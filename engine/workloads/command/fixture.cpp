#include "engine/workloads/command/fixture.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "base/failure.hpp"
#include "engine/process/process_tree.hpp"
#include "proto/runs.hpp"

namespace counters::engine {

void Fixture::set_up(const Place& place, CoreChoice& choice, const ProgressSink& progress) {
  const v1::CommandSpec& spec = plan_.spec.command();
  const AffinityGuard own_cpus;  // The launcher stays, but the thread goes on to other work.
  std::vector<Launch> done;
  for (const v1::Command& command : spec.commands()) {
    if (!command.has_setup()) continue;
    Launch setup(spec, command, command.setup(), setting_);
    setup.keeps_descendants = true;
    if (std::ranges::count(done, setup) > 0) continue;
    progress("setting up " + command.name(), 0);
    if (!launcher_) launcher_.emplace(place, setting_);
    const Launcher::Execution execution =
        choice.execute_setup(*launcher_, done.emplace_back(setup));
    if (execution.outcome.status != 0) report_bad_end("the set-up " + setup.display, execution, "");
  }
}

void Fixture::move_to(const Place& place) const {
  if (!launcher_ || !plan_.spec.placement().automatic()) return;
  for (const LiveThread& thread : read_process_tree(launcher_->pid()))
    allow_cpus(thread.id, place.cpus);
}

void Fixture::clean_up(const Place& place, Nanoseconds time_left, v1::Run& run) const {
  // The service waits 5 s for the result of a run that it has stopped.
  constexpr Nanoseconds kTimeOnceStopped = std::chrono::seconds(3);
  CommandSetting setting = setting_;
  setting.lease_duration = std::max(time_left, kTimeOnceStopped);
  if (run.error().code() == v1::Error::STOPPED) {
    setting.stop = {};
    setting.lease = -1;
    setting.lease_duration = kTimeOnceStopped;
  }
  const v1::CommandSpec& spec = plan_.spec.command();
  std::vector<Launch> done;
  for (const v1::Command& command : spec.commands()) {
    if (!command.has_cleanup()) continue;
    try {
      const Launch cleanup(spec, command, command.cleanup(), setting);
      if (std::ranges::count(done, cleanup) > 0) continue;
      Launcher(place, setting).execute_step("the clean-up", done.emplace_back(cleanup));
    } catch (const std::exception& failure) {
      add_warning(run, "cleanup-failed",
                  printable(boost::replace_all_copy(std::string(failure.what()), "\n", " ")));
    }
  }
}

}  // namespace counters::engine
