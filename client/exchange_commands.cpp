// import and export.
#include <set>

#include "exchange/result_files.hpp"
#include "experiments/revision.hpp"
#include "link.hpp"
#include "option_values.hpp"
#include "output.hpp"
#include "proto/failure.hpp"
#include "proto/foreign_runs.hpp"
#include "result_commands.hpp"

namespace counters::client {
namespace {

struct ImportRequest {
  std::vector<std::string> files;
  std::string label, host, commit, name;
};

/// Equal results of two commits are two results, so what is said of them is part of the id.
void describe_import(const ImportRequest& request, const v1::Revision& revision, v1::Run& run) {
  const std::string said =
      fmt::format("{}\n{}\n{}\n{}", request.label, request.host, revision.commit(), request.name);
  if (said == "\n\n\n") return;
  run.set_id(id_from(run.id() + said));
  run.set_label(request.label);
  if (!request.host.empty()) run.mutable_host()->set_name(request.host);
  if (!request.commit.empty()) *run.mutable_revision() = revision;
  if (request.name.empty()) return;
  if (run.cases_size() != 1) {
    throw Failure(v1::Error::INVALID, "--name is for a file of one benchmark, and {} has {}",
                  run.spec().imported().file(), run.cases_size());
  }
  run.mutable_cases(0)->set_name(request.name);
  run.mutable_cases(0)->set_key(request.name);
}

v1::RunSet read_imports(const CLI::App& app, const ImportRequest& request) {
  const v1::Revision revision =
      request.commit.empty() ? v1::Revision() : experiments::resolve_commit(request.commit);
  v1::RunSet all;
  for (const std::string& file : request.files) {
    v1::RunSet own;
    for (v1::Run& run : exchange::read_results(file)) {
      // A stored run has the service's version; one that was just read from another tool has none.
      if (!run.version().empty() || !run.spec().has_imported()) {
        refuse_options(app, {"--label", "--host", "--commit", "--name"},
                       "our own runs, which stay as they are");
      }
      describe_import(request, revision, run);
      *own.add_runs() = std::move(run);
    }
    if (!request.label.empty()) experiments::refuse_mixed_configurations(file, own);
    for (v1::Run& run : *own.mutable_runs()) {
      if (run.version().empty() && run.spec().has_imported()) run.set_version(COUNTERS_VERSION);
    }
    all.MergeFrom(own);
  }
  return all;
}

v1::Imported send_imports(const v1::RunSet& runs, Link& link) {
  const std::string bytes = runs.SerializeAsString();
  v1::Request request;
  v1::Response response;
  for (std::size_t at = 0; !request.import_runs().last(); at += kPartBytes) {
    request.mutable_import_runs()->set_data(bytes.substr(at, kPartBytes));
    request.mutable_import_runs()->set_last(at + kPartBytes >= bytes.size());
    response = link.ask(request);
  }
  return response.imported();
}

struct ExportRequest {
  std::vector<std::string> names;
  v1::ListRequest filter;
  std::string output = "-";
};

v1::RunSet find_exports(const ExportRequest& request, Link& link) {
  if (request.names.empty())
    return experiments::find_stored(std::nullopt, request.filter, link.asker());
  v1::RunSet all;
  std::set<std::string> ids;
  for (const std::string& name : request.names) {
    v1::RunSet named = experiments::find_stored(name, request.filter, link.asker());
    for (v1::Run& run : *named.mutable_runs()) {
      if (ids.insert(run.id()).second) *all.add_runs() = std::move(run);
    }
  }
  return all;
}

}  // namespace

Command define_import(CLI::App& app) {
  const auto request = std::make_shared<ImportRequest>();
  add_operands(app, "FILE", "From go test, Google Benchmark, hyperfine, perf stat -x or export",
               request->files)
      ->required();
  const auto add_text = [&](const char* option, const char* type, const char* help,
                            std::string& field) {
    add_value(app, option, type, help,
              [&field](const std::string& text) { field = as_text(text); });
  };
  add_text("--label", "TEXT", "A name to find the results by", request->label);
  add_text("--host", "NAME", "The machine that measured them", request->host);
  add_text("--commit", "REV", "The commit that they measured, such as HEAD", request->commit);
  add_text("--name", "TEXT", "What to call the benchmark, of a file that has one", request->name);
  return [request, &app](const Arguments& arguments, Link& link) {
    print_result(send_imports(read_imports(app, *request), link), arguments.format);
    return 0;
  };
}

Command define_export(CLI::App& app) {
  const auto request = std::make_shared<ExportRequest>();
  add_operands(app, "RUN", "Ids or labels (default: every run that has ended)", request->names);
  add_time_options(app, request->filter);
  add_value(app, "-o,--output", "FILE", "Where to write (default: standard output)",
            [request](const std::string& path) { request->output = as_path(path); });
  app.get_option("--format")->description("json (default), csv or go");
  return [request](const Arguments& arguments, Link& link) {
    if (arguments.format == Format::kMarkdown) {
      throw Failure(v1::Error::INVALID, "export writes json, csv or go");
    }
    const v1::RunSet runs = find_exports(*request, link);
    if (runs.runs().empty())
      throw Failure(v1::Error::NOT_FOUND, "there are no such runs to export");
    write_output(request->output, arguments.format == Format::kCsv
                                      ? formats::to_csv(formats::records(runs))
                                  : arguments.format == Format::kGo ? exchange::to_go_format(runs)
                                                                    : exchange::to_export(runs));
    return 0;
  };
}

}  // namespace counters::client
