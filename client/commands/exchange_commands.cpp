// The `import` and `export` subcommands.
#include <set>

#include "base/failure.hpp"
#include "client/commands/commands.hpp"
#include "client/connection/imports.hpp"
#include "client/connection/link.hpp"
#include "client/options/option_values.hpp"
#include "client/output/output.hpp"
#include "exchange/result_files.hpp"
#include "experiments/revisions/revision.hpp"
#include "experiments/sides.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"

namespace counters::client {
namespace {

struct ImportRequest {
  std::vector<std::string> files;
  std::string label, host, commit, name;
};

/// Applies --label, --host, --commit and --name to `run`. Their values also go into the run's id,
/// so that identical results from two commits are stored as two runs.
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
    throw Failure(Failure::kInvalid, "--name is for a file of one benchmark, and {} has {}",
                  run.spec().imported().file(), run.cases_size());
  }
  run.mutable_cases(0)->set_name(request.name);
  run.mutable_cases(0)->set_key(request.name);
}

Pieces read_imports(const CLI::App& app, const ImportRequest& request) {
  const v1::Revision revision =
      request.commit.empty() ? v1::Revision() : experiments::resolve_commit(request.commit);
  Pieces pieces;
  for (const std::string& file : request.files) {
    experiments::ConfigurationCheck configurations(file);
    std::set<std::string> warning_codes;
    exchange::read_results(file, [&](v1::Run run) {
      // A run exported from a store carries the version of its service. A run that was just read
      // from another tool's file has no version.
      if (!run.version().empty() || !run.spec().has_imported()) {
        refuse_options(app, {"--label", "--host", "--commit", "--name"},
                       "runs exported by counterctl, which stay as they are");
        return append_run(std::move(run), pieces);
      }
      describe_import(request, revision, run);
      if (!request.label.empty()) configurations.add(run);
      for (const v1::Warning& warning : run.warnings()) {
        if (!warning_codes.insert(warning.code()).second) continue;
        print_warning(fmt::format("{}: {}", file, warning.message()));
      }
      run.set_version(COUNTERS_VERSION);
      append_run(std::move(run), pieces);
    });
  }
  return pieces;
}

struct ExportRequest {
  std::vector<std::string> names;
  v1::ListRequest filter;
  std::string output = "-";
};

class CsvWriter : public exchange::RunWriter {
 public:
  void write(v1::Run run) override {
    v1::RunSet alone;
    *alone.add_runs() = std::move(run);
    text_.append(views::to_csv(views::records(alone)), headings_.size());
  }
  std::string finish() override { return std::move(text_); }

 private:
  const std::string headings_ = views::to_csv(views::records(v1::RunSet()));
  std::string text_ = headings_;
};

std::unique_ptr<exchange::RunWriter> make_writer(Format format) {
  if (format == Format::kMarkdown) {
    throw Failure(Failure::kInvalid, "export writes json, csv or go");
  }
  if (format == Format::kCsv) return std::make_unique<CsvWriter>();
  return format == Format::kGo ? exchange::make_go_writer() : exchange::make_export_writer();
}

/// Returns the exit status.
int export_runs(const ExportRequest& request, Format format, Link& link) {
  const std::unique_ptr<exchange::RunWriter> writer = make_writer(format);
  bool has_written = false, has_skipped = false;
  const auto write = [&](v1::Run run) {
    writer->write(std::move(run));
    has_written = true;
  };
  const auto skip = [&](const std::string& run, const std::string& why) {
    print_error(fmt::format(
        "run {0} cannot be read, and is left out: {1}; to remove it: counterctl delete {0}",
        short_id(run), why.substr(0, why.find("; "))));
    has_skipped = true;
  };
  experiments::visit_stored(request.names, request.filter, link.asker(), {write, skip});
  if (has_written) write_output(request.output, writer->finish());
  if (has_skipped) return kExitFailed;
  if (!has_written) throw Failure(Failure::kNotFound, "there are no such runs to export");
  return 0;
}

}  // namespace

Command define_import(CLI::App& app, Arguments&) {
  const auto request = std::make_shared<ImportRequest>();
  add_operands(app, "FILE", "From a benchmark tool, perf stat or export; or criterion's folder",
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
  add_text("--name", "TEXT", "What to call the benchmark, if the file has only one", request->name);
  return [request, &app](const Arguments& arguments, Link& link) {
    print_result(send_imports(read_imports(app, *request), link), arguments.format);
    return 0;
  };
}

Command define_export(CLI::App& app, Arguments&) {
  const auto request = std::make_shared<ExportRequest>();
  add_operands(app, "RUN", "Ids or labels (default: every run that has ended)", request->names);
  add_time_options(app, request->filter);
  add_value(app, "-o,--output", "FILE", "Where to write (default: standard output)",
            [request](const std::string& path) { request->output = as_path(path); });
  app.get_option("--format")->description("json (default), csv or go");
  return [request](const Arguments& arguments, Link& link) {
    return export_runs(*request, arguments.format, link);
  };
}

}  // namespace counters::client
