#include "client/commands/observing.hpp"

#include <fmt/format.h>

#include "client/connection/imports.hpp"
#include "client/connection/interruption.hpp"
#include "client/output/output.hpp"
#include "engine/workloads/observed/observation.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/times.hpp"

namespace counters::client {

void watch_process(const engine::ObservedProcess& process, const v1::RunSpec& spec,
                   const std::function<void()>& on_interval) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kMoment(50);  // The signal may go to another thread.
  constexpr Clock::time_point kNever = Clock::time_point::max();
  catch_interruptions();
  if (!spec.has_budget())
    print_note(fmt::format("watching {} until it ends; Ctrl-C stops sooner", process.name()));
  const Clock::time_point began = Clock::now();
  const Clock::time_point end = spec.has_budget() ? began + from_proto(spec.budget()) : kNever;
  const Nanoseconds interval = from_proto(spec.observed().interval());
  Clock::time_point next = interval.count() > 0 ? began + interval : kNever;
  for (bool is_over = false; !is_over;) {
    is_over = process.await_end(std::min({end, next, Clock::now() + kMoment}) - Clock::now());
    const Clock::time_point now = Clock::now();
    is_over = is_over || was_interrupted() || now >= end;
    if (next == kNever || (now < next && !is_over)) continue;
    on_interval();
    next = began + interval * ((now - began) / interval + 1);
  }
  forget_interruption();
}

int observe(const v1::SubmitRequest& request, const Arguments& arguments, Link& link) {
  check_label(request.label());
  const engine::ObservedProcess process(static_cast<pid_t>(request.spec().observed().pid()));
  engine::Observation observation(request.spec(), process);
  views::IntervalLines lines;
  watch_process(process, request.spec(), [&] {
    // The other formats are one document, which has the intervals too.
    (arguments.format == Format::kTable ? print_text
                                        : print_to_errors)(lines.next(observation.end_interval()));
  });
  if (request.spec().observed().has_interval() && arguments.format == Format::kTable)
    print_text("\n");
  v1::Run run = std::move(observation).finish();
  run.set_label(request.label());
  return print_run(store_run(std::move(run), link), arguments);
}

}  // namespace counters::client
