// Lists of runs, and the service's status.
#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>

#include "base/quantities.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"
#include "views/document/numbers.hpp"
#include "views/text/views.hpp"

namespace counters::views {
namespace {

std::string cpu_list_of(const google::protobuf::RepeatedField<std::uint32_t>& cpus) {
  return format_cpu_list({cpus.begin(), cpus.end()});
}

std::string labelled_workload(const v1::RunSummary& run) {
  return (run.label().empty() ? "" : fmt::format("[{}] ", run.label())) + run.workload() +
         (run.has_verdict() ? ": " + v1::Verdict_Name(run.verdict()) : "");
}

std::string entry_text(const v1::Status::Entry& entry) {
  std::string text = entry.is_lease() ? "a lease" : "a run";
  if (!entry.is_own()) text += " of another user";
  if (entry.has_run()) text = labelled_workload(entry.run());
  if (!entry.is_own() && entry.has_uid()) text += fmt::format(", uid {}", entry.uid());
  if (entry.exclusive()) text += ", exclusive";
  return entry.elsewhere() ? text + ", in another process" : text;
}

}  // namespace

Document describe(const v1::RunSummary& summary) {
  return {fmt::format("{} {} {}", short_id(summary.id()), v1::State_Name(summary.state()),
                      labelled_workload(summary))};
}

Document describe(const v1::RunList& list) {
  if (list.runs().empty()) return {"No runs."};
  Grid grid{{{"id"}, {"submitted"}, {"state"}, {"[label] workload", Column::kWrapped}}};
  const bool has_one_owner =
      std::ranges::count(list.runs(), list.runs(0).uid(), &v1::RunSummary::uid) == list.runs_size();
  if (!has_one_owner) grid.columns.insert(grid.columns.begin() + 1, {"uid", Column::kRight});
  for (const v1::RunSummary& run : list.runs()) {
    grid.rows.push_back({short_id(run.id()), local_time(run.submitted()),
                         v1::State_Name(run.state()), labelled_workload(run)});
    if (!has_one_owner)
      grid.rows.back().insert(grid.rows.back().begin() + 1, std::to_string(run.uid()));
  }
  return {grid};
}

Document describe(const v1::Imported& imported) {
  constexpr int kMostListed = 20;
  Document document;
  for (const auto& [runs, verb] :
       {std::pair{&imported.added(), "Added"}, std::pair{&imported.known(), "Already there:"}}) {
    if (runs->size() > kMostListed) {
      document.emplace_back(fmt::format("{} {} runs.", verb, runs->size()));
      continue;
    }
    for (const v1::RunSummary& run : *runs) {
      document.emplace_back(fmt::format("{} {} {} ({} case{})", verb, short_id(run.id()),
                                        labelled_workload(run), run.cases_size(),
                                        run.cases_size() == 1 ? "" : "s"));
    }
  }
  return document;
}

Grid records(const v1::Imported& imported) {
  v1::RunList list;
  *list.mutable_runs() = imported.added();
  return records(list);
}

Grid records(const v1::RunList& list) {
  using google::protobuf::util::TimeUtil;
  Grid grid{{{"id"},
             {"state"},
             {"label"},
             {"submitted"},
             {"finished"},
             {"workload"},
             {"uid", Column::kRight}}};
  for (const v1::RunSummary& run : list.runs()) {
    grid.rows.push_back({run.id(), v1::State_Name(run.state()), run.label(),
                         TimeUtil::ToString(run.submitted()),
                         run.has_finished() ? TimeUtil::ToString(run.finished()) : "",
                         run.workload(), std::to_string(run.uid())});
  }
  return grid;
}

Grid records(const v1::RunSummary& summary) {
  v1::RunList list;
  *list.add_runs() = summary;
  return records(list);
}

Grid records(const v1::Status& status) {
  Grid grid{{{"state"},
             {"place", Column::kRight},
             {"cores", Column::kRight},
             {"CPUs"},
             {"id"},
             {"what", Column::kWrapped}}};
  for (const v1::Status::Entry& entry : status.queue()) {
    grid.rows.push_back({v1::State_Name(entry.state()),
                         entry.has_queue_position() ? std::to_string(entry.queue_position()) : "",
                         entry.has_cores() ? std::to_string(entry.cores()) : "",
                         cpu_list_of(entry.cpus()), short_id(entry.run().id()), entry_text(entry)});
  }
  return grid;
}

Document describe(const v1::Status& status) {
  const v1::Limits& limits = status.limits();
  Document document{
      status.embedded()
          ? fmt::format("Service: version {}, embedded in counterctl", status.version())
          : fmt::format("Service: countersd {}, process {}, on {}", status.version(), status.pid(),
                        status.socket()),
      "Store: " + status.store(), "CPUs for runs: " + cpu_list_of(status.cpus()),
      fmt::format(
          "Limits: {} of memory and {} for a run, {} for a lease, {} in the queue for a user",
          approximate_size(static_cast<double>(limits.run_memory_bytes())),
          format_duration(from_proto(limits.run_duration())),
          format_duration(from_proto(limits.lease_duration())), limits.queued_per_user())};
  if (status.has_store_error()) {
    document.emplace_back("Runs cannot be stored: " + status.store_error().message());
  }
  document.emplace_back("");
  document.push_back(status.queue().empty() ? Block("The queue is empty.") : records(status));
  return document;
}

}  // namespace counters::views
