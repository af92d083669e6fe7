// Results go to standard output, everything else to standard error.
#pragma once

#include "client/arguments.hpp"
#include "views/document/json.hpp"
#include "views/text/views.hpp"

namespace counters::client {

inline constexpr int kExitFailed = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitWorse = 3;
inline constexpr int kExitUndecided = 4;

int exit_status(const v1::Error& error);
int exit_status(const v1::Comparison& comparison);

/// Throws Failure if the whole text cannot be written to standard output.
void print_text(const std::string& text);
/// Replaces the file at `path` atomically; `-` is standard output. Throws Failure.
void write_output(const std::string& path, const std::string& text);

/// `options` go to views::describe.
template <typename Result>
void print_result(const Result& result, Format format, auto... options) {
  switch (format) {
    case Format::kJson:
      return print_text(views::to_json(result));
    case Format::kCsv:
      return print_text(views::to_csv(views::records(result)));
    case Format::kMarkdown:
      return print_text(views::to_markdown(views::describe(result, options...)));
    case Format::kTable:
    case Format::kGo:  // Not reached: the parser allows this format only for export.
      return print_text(views::to_text(views::describe(result, options...)));
  }
}

/// As it is, to standard error.
void print_to_errors(const std::string& text);
void print_note(const std::string& message);
void print_warning(const std::string& message);
void print_error(const std::string& message);
/// Prints the first line of `message` as an error, and indents the other lines, which a workload
/// printed.
void print_failure(const std::string& message);
/// Prints a note if an error on another machine is about a missing file.
void hint_at_sending(const std::string& error);

/// Prints the run's warnings and error to standard error. For Markdown, also appends them to
/// standard output.
void print_troubles(const v1::Run& run, Format format);
/// Like print_troubles, for the warnings of a result that is not a run.
void print_warnings(const google::protobuf::RepeatedPtrField<v1::Warning>& warnings, Format format);

/// For a run that has a comparison: whether JSON output is the whole run or only the comparison.
enum class Printed { kRun, kComparison };

/// Prints the run in `response` with its warnings and errors. Returns the exit status for the
/// subcommand that submitted the run.
int print_run(const v1::Response& response, const Arguments& arguments,
              Printed printed = Printed::kRun);
/// The part of print_run that follows the figures.
int print_run_troubles(const v1::Response& response, Format format);
/// For a run that is detached.
void print_accepted(const v1::RunSummary& accepted, Format format);
/// Returns the exit status for it.
int print_exception(const std::exception& exception);

inline views::Detail detail_of(const Arguments& arguments) {
  return arguments.is_verbose ? views::Detail::kFull : views::Detail::kBrief;
}

}  // namespace counters::client
