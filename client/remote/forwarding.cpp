#include "client/remote/forwarding.hpp"

#include <future>
#include <nlohmann/json.hpp>

#include "client/connection/imports.hpp"
#include "client/connection/interruption.hpp"
#include "client/connection/whereabouts.hpp"
#include "client/output/output.hpp"
#include "client/remote/host_answers.hpp"
#include "experiments/revisions/revision.hpp"
#include "proto/errors.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::client {
namespace {

/// A host's part of one subcommand.
struct Visit {
  Visit(std::size_t index, const Arguments& arguments, HostProgress& progress)
      : answers(index, arguments, progress) {}

  HostAnswers answers;
  remote::Report::Exit exit;
  std::optional<v1::Response> stored;
};

remote::Task task_of(const Arguments& arguments) {
  remote::Task task;
  task.mutable_arguments()->Add(arguments.words.begin(), arguments.words.end());
  task.mutable_variables()->Add(arguments.variables.begin(), arguments.variables.end());
  task.set_shows_output(arguments.show_output);
  task.set_returns_runs(std::ranges::count(std::array{"run", "compare", "matrix", "flags", "wait"},
                                           arguments.subcommand) > 0);
  return task;
}

void check_run_of(const std::string& host, const v1::Run& run) try {
  check_foreign_run(run);
} catch (const Failure& failure) {
  throw Failure(Failure::kWorkload, "{} sent a run that cannot be used: {}", host, failure.what());
}

void store_ended(Visit& visit, const Arguments& arguments, Link& link) {
  v1::Response& response = *visit.answers.ended->mutable_response();
  v1::Run& run = *response.mutable_run();
  check_run_of(visit.answers.host, run);
  for (v1::Case& each : *run.mutable_cases())
    each.set_host(run.host().name().empty() ? visit.answers.host : run.host().name());
  if (response.has_store_error())
    print_warning(fmt::format("{} has not stored the run: {}", visit.answers.host,
                              response.store_error().message()));
  visit.stored = store_run(std::move(run), link);
  if (!visit.stored->has_store_error())
    forget_whereabouts(visit.stored->run().id(), arguments.destination);
}

/// A worsening is shown wherever it occurs. A failure comes next, and only then an open question.
int gravest_status(const std::list<Visit>& visits) {
  const auto gravity = [](const Visit& visit) {
    const int status = visit.exit.status();
    return status == kExitWorse ? 3 : status == kExitUndecided ? 1 : status == 0 ? 0 : 2;
  };
  return std::ranges::max_element(visits, {}, gravity)->exit.status();
}

/// Appends a host's CSV to `all`, which has one header, and the host in a first column.
void add_rows_of(const std::string& host, const std::string& csv, std::string& all) {
  bool is_quoted = false, is_header = true;
  std::string row;
  for (const char each : csv) {
    row += each;
    is_quoted = is_quoted != (each == '"');
    if (each != '\n' || is_quoted) continue;
    if (!is_header || all.empty()) all += (is_header ? "on" : host) + "," + row;
    is_header = false;
    row.clear();
  }
}

void print_outputs(const std::list<Visit>& visits, const Arguments& arguments) {
  nlohmann::ordered_json by_host = nlohmann::ordered_json::object();
  std::string sections;
  for (const Visit& visit : visits) {
    const HostAnswers& answers = visit.answers;
    if (answers.output.empty()) continue;
    if (arguments.format == Format::kJson && nlohmann::json::accept(answers.output)) {
      by_host[answers.host] = nlohmann::ordered_json::parse(answers.output);
    } else if (answers.accepted_id && !answers.ended && arguments.format == Format::kTable) {
      sections += answers.output;  // The id of a detached run.
    } else if (arguments.format == Format::kCsv) {
      add_rows_of(answers.host, answers.output, sections);
    } else {
      sections +=
          fmt::format("{}## {}\n\n{}", sections.empty() ? "" : "\n", answers.host, answers.output);
    }
  }
  print_text(by_host.empty() ? sections : by_host.dump(1) + "\n");
}

void print_side_by_side(std::list<Visit>& visits, const Arguments& arguments) {
  print_outputs(visits, arguments);
  v1::RunSet runs;
  std::vector<std::string> hosts;
  for (const Visit& visit : visits) {
    if (!visit.stored) continue;
    *runs.add_runs() = visit.stored->run();
    hosts.push_back(visit.answers.host);
  }
  if (hosts.empty()) return;
  if (arguments.format == Format::kJson) {
    print_text(views::to_json(runs));
  } else if (arguments.format == Format::kCsv) {
    print_text(views::to_csv(views::records(runs)));
  } else {
    const views::Document document =
        views::describe_side_by_side(runs, hosts, detail_of(arguments));
    print_text(arguments.format == Format::kMarkdown ? views::to_markdown(document)
                                                     : views::to_text(document));
  }
  for (Visit& visit : visits) {
    if (!visit.stored) continue;
    v1::Run& run = *visit.stored->mutable_run();
    const std::string prefix = visit.answers.host + ": ";
    for (v1::Warning& warning : *run.mutable_warnings())
      warning.mutable_message()->insert(0, prefix);
    if (run.has_error()) run.mutable_error()->mutable_message()->insert(0, prefix);
    visit.exit.set_status(print_run_troubles(*visit.stored, arguments.format));
  }
}

/// Hosts without a session in `sessions` are connected to now.
int visit_hosts(HostSessions& sessions, const remote::Task& task, const experiments::Parcel& parcel,
                const Arguments& arguments, Link& link) {
  catch_interruptions();
  std::list<Visit> visits;
  std::vector<std::future<void>> ends;
  {
    HostProgress progress(arguments.elsewhere.hosts.size());
    for (auto open = sessions.begin(); visits.size() < arguments.elsewhere.hosts.size();) {
      Visit& visit = visits.emplace_back(visits.size(), arguments, progress);
      HostSession* const given = open != sessions.end() ? &*open++ : nullptr;
      ends.push_back(std::async(std::launch::async, [&, given] {
        std::optional<HostSession> own;
        HostSession& session = given != nullptr ? *given : own.emplace(visit.answers.host);
        visit.exit = session.execute(task, parcel,
                                     [&](remote::Report& report) { visit.answers.take(report); });
      }));
    }
    for (const std::future<void>& end : ends) end.wait();
  }
  bool was_stopped = false;
  auto end = ends.begin();
  for (Visit& visit : visits) {
    try {
      try {
        end++->get();
      } catch (const Failure&) {
        if (!visit.answers.ended) throw;  // Otherwise all that matters has come.
      }
      if (visit.answers.ended) store_ended(visit, arguments, link);
      was_stopped = was_stopped || visit.exit.was_interrupted();
    } catch (const Failure& failure) {
      was_stopped = true;
      visit.exit.set_status(was_interrupted() ? kExitFailed : print_exception(failure));
      if (visit.answers.accepted_id && failure.code() == Failure::kStopped)
        print_note("for what became of the run: counterctl wait " +
                   short_id(*visit.answers.accepted_id));
    }
  }
  // Ctrl-C is the usual end of --pid.
  if (!was_stopped) forget_interruption();
  const Visit& first = visits.front();
  if (visits.size() > 1) print_side_by_side(visits, arguments);
  if (visits.size() > 1 || !first.stored) return gravest_status(visits);
  const int status =
      print_run(*first.stored, arguments,
                first.answers.ended->prints_comparison() ? Printed::kComparison : Printed::kRun);
  hint_at_sending(first.stored->run().error().message());
  return status;
}

}  // namespace

int forward(const Arguments& arguments, Link& link) {
  remote::Task task = task_of(arguments);
  experiments::Parcel parcel;
  parcel.add_named(arguments.elsewhere.sent);
  if (!parcel.is_empty()) {
    task.set_folder(std::filesystem::current_path());
    if (const auto revision = experiments::revision_to_record(task.folder()).revision)
      *task.mutable_revision() = *revision;
  }
  HostSessions none;
  return visit_hosts(none, task, parcel, arguments, link);
}

HostSessions connect_to_hosts(const Arguments& arguments) {
  HostSessions sessions;
  for (const std::string& host : arguments.elsewhere.hosts) sessions.emplace_back(host);
  return sessions;
}

int forward_built(HostSessions& sessions, v1::SubmitRequest built, const engine::Path& trees,
                  const Arguments& arguments, Link& link) {
  experiments::Parcel parcel;
  parcel.add_built(*built.mutable_spec(), trees, arguments.elsewhere.sent);
  remote::Task task = task_of(arguments);
  task.set_folder(trees);
  *task.mutable_built() = std::move(built);
  return visit_hosts(sessions, task, parcel, arguments, link);
}

v1::Run measure_on(HostSession& session, v1::RunSpec built, const engine::Path& trees,
                   const engine::CommandSetting& setting, const Arguments& arguments) try {
  experiments::Parcel parcel;
  parcel.add_built(built, trees, arguments.elsewhere.sent);
  remote::Task task = task_of(arguments);
  task.set_folder(trees);
  remote::Measurement& measurement = *task.mutable_measurement();
  *measurement.mutable_spec() = std::move(built);
  measurement.set_only_steers(setting.only_steers);
  *measurement.mutable_patience() = to_proto(setting.lease_duration);
  HostProgress unused(1);
  HostAnswers answers(0, arguments, unused);
  session.execute(task, parcel, [&](remote::Report& report) {
    if (!report.has_progress()) answers.take(report);
  });
  if (!answers.ended) throw Failure(Failure::kStopped, "{} gave no result", session.host());
  v1::Run run = std::move(*answers.ended->mutable_response()->mutable_run());
  if (run.has_spec()) check_run_of(session.host(), run);
  return run;
} catch (const Failure& failure) {
  throw Failure(Failure::kStopped, "{}", failure.what());  // No commit is to blame.
}

}  // namespace counters::client
