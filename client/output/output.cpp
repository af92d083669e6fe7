#include "client/output/output.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/failure.hpp"
#include "proto/runs.hpp"

namespace counters::client {
namespace {

void print_message(std::string_view kind, const char* colour, const std::string& message) {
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
  if (fwrite(text.data(), 1, text.size(), stdout) != text.size() || fflush(stdout) != 0) {
    throw Failure(Failure::kInternal, "cannot write to standard output: {}", errno_text());
  }
}

void print_note(const std::string& message) { print_message("note", "2", message); }
void print_warning(const std::string& message) { print_message("warning", "1;33", message); }
void print_error(const std::string& message) { print_message("error", "1;31", message); }

void print_failure(const std::string& message) {
  std::istringstream lines(message);
  std::string line;
  if (std::getline(lines, line)) print_error(line);
  while (std::getline(lines, line)) fputs(("  " + printable(line) + "\n").c_str(), stderr);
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

int print_run(const v1::Response& response, const Arguments& arguments, Printed printed) {
  const Format format = arguments.format;
  const v1::Run& run = response.run();
  if (printed == Printed::kComparison && run.has_comparison() && format == Format::kJson) {
    print_text(views::to_json(run.comparison()));
  } else {
    print_result(run, format, arguments.is_verbose ? views::Detail::kFull : views::Detail::kBrief);
  }
  print_troubles(run, format);
  if (response.has_store_error()) {
    print_error(fmt::format("run {} is not stored: {}", short_id(run.id()),
                            response.store_error().message()));
  }
  if (run.has_error()) return exit_status(run.error());
  if (const int status = exit_status(run.comparison())) return status;
  return run.state() == v1::DONE && !response.has_store_error() ? 0 : kExitFailed;
}

}  // namespace counters::client
