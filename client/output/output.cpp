#include "client/output/output.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/failure.hpp"
#include "client/output/relay.hpp"
#include "proto/errors.hpp"
#include "proto/runs.hpp"

namespace counters::client {
namespace {

void print_message(std::string_view kind, const char* colour, const std::string& message) {
  if (relay()) {
    remote::Report report;
    report.mutable_message()->set_kind(std::string(kind));
    report.mutable_message()->set_text(message);
    return relay()->send(report);
  }
  const char* no_colour = getenv("NO_COLOR");
  const char* terminal = getenv("TERM");
  const bool is_coloured = isatty(STDERR_FILENO) != 0 &&
                           (no_colour == nullptr || *no_colour == '\0') && terminal != nullptr &&
                           std::string_view(terminal) != "dumb";
  const std::string line =
      is_coloured ? fmt::format("\x1b[{}m{}:\x1b[0m {}\n", colour, kind, printable(message))
                  : fmt::format("{}: {}\n", kind, printable(message));
  fputs(line.c_str(), stderr);
}

}  // namespace

int exit_status(const v1::Error& error) {
  const bool is_usage = error.code() == v1::Error::INVALID || error.code() == v1::Error::NOT_FOUND;
  return is_usage ? kExitUsage : kExitFailed;
}

int exit_status(const v1::Comparison& comparison) {
  if (comparison.gate() == v1::Comparison::EXCEEDED) return kExitWorse;
  return comparison.gate() == v1::Comparison::UNDECIDED ? kExitUndecided : 0;
}

void write_output(const std::string& path, const std::string& text) {
  namespace fs = std::filesystem;
  if (path == "-") return print_text(text);
  if (relay()) {
    remote::Report report;
    report.mutable_file()->set_path(path);
    report.mutable_file()->set_contents(text);
    return relay()->send(report);
  }
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  const bool is_stream = path.starts_with("/dev/") ? !path.starts_with("/dev/shm/")
                                                   : exists(status) && !is_regular_file(status);
  const fs::path target = is_regular_file(status) ? fs::canonical(path, error) : fs::path(path);
  const std::string draft = is_stream ? path : fmt::format("{}.{}.part", target.string(), getpid());
  std::ofstream file(draft, std::ios::binary | (is_stream ? std::ios::app : std::ios::trunc));
  if (!is_stream && exists(status)) fs::permissions(draft, status.permissions(), error);
  file << text;
  file.close();
  if (file && (is_stream || rename(draft.c_str(), target.c_str()) == 0)) return;
  const std::string cause = errno_text();
  if (!is_stream) unlink(draft.c_str());
  throw Failure(Failure::kInternal, "cannot write {}: {}", path, cause);
}

void print_text(const std::string& text) {
  if (relay()) {
    remote::Report report;
    report.set_output(text);
    return relay()->send(report);
  }
  if (fwrite(text.data(), 1, text.size(), stdout) != text.size() || fflush(stdout) != 0) {
    throw Failure(Failure::kInternal, "cannot write to standard output: {}", errno_text());
  }
}

void print_to_errors(const std::string& text) {
  remote::Report report;
  if (!relay()) return static_cast<void>(fputs(text.c_str(), stderr));
  report.set_errors(text);
  relay()->send(report);
}

void print_note(const std::string& message) { print_message("note", "2", message); }
void print_warning(const std::string& message) { print_message("warning", "1;33", message); }
void print_error(const std::string& message) { print_message("error", "1;31", message); }

void print_failure(const std::string& message) {
  std::istringstream lines(message);
  std::string line;
  if (std::getline(lines, line)) print_error(line);
  while (std::getline(lines, line)) print_to_errors("  " + printable(line) + "\n");
}

void hint_at_sending(const std::string& error) {
  if (error.find(errno_text(ENOENT)) != std::string::npos)
    print_note(
        "paths are those of the other machine; --send PATH copies a file into the working folder "
        "there");
}

void print_troubles(const v1::Run& run, Format format) {
  const std::string troubles = views::to_markdown(views::describe_troubles(run));
  if (format == Format::kMarkdown && !troubles.empty()) print_text("\n" + troubles);
  for (const v1::Warning& warning : run.warnings()) print_warning(warning.message());
  if (run.has_error()) print_failure(run.error().message());
}

void print_warnings(const google::protobuf::RepeatedPtrField<v1::Warning>& warnings,
                    Format format) {
  v1::Run troubled;
  *troubled.mutable_warnings() = warnings;
  print_troubles(troubled, format);
}

int print_run_troubles(const v1::Response& response, Format format) {
  const v1::Run& run = response.run();
  print_troubles(run, format);
  if (response.has_store_error()) {
    print_error(fmt::format("run {} is not stored: {}", short_id(run.id()),
                            response.store_error().message()));
  }
  if (run.has_error()) return exit_status(run.error());
  if (const int status = exit_status(run.comparison())) return status;
  return run.state() == v1::DONE && !response.has_store_error() ? 0 : kExitFailed;
}

int print_run(const v1::Response& response, const Arguments& arguments, Printed printed) {
  if (relay() && relay()->returns_runs) {
    remote::Report report;
    *report.mutable_ended()->mutable_response() = response;
    report.mutable_ended()->set_prints_comparison(printed == Printed::kComparison);
    relay()->send(report);
    return 0;
  }
  const v1::Run& run = response.run();
  if (printed == Printed::kComparison && run.has_comparison() &&
      arguments.format == Format::kJson) {
    print_text(views::to_json(run.comparison()));
  } else {
    print_result(run, arguments.format, detail_of(arguments));
  }
  return print_run_troubles(response, arguments.format);
}

void print_accepted(const v1::RunSummary& accepted, Format format) {
  if (format != Format::kTable) return print_result(accepted, format);
  // Print only the id on standard output, for id=$(counterctl run --detach ...).
  print_text(accepted.id() + "\n");
  print_note("queued; for the result: counterctl wait " + short_id(accepted.id()));
}

int print_exception(const std::exception& exception) {
  const v1::Error error = to_error(exception);
  (error.code() == v1::Error::WORKLOAD ? print_failure : print_error)(exception.what());
  return exit_status(error);
}

}  // namespace counters::client
