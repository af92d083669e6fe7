#include "client/remote/host_answers.hpp"

#include <unistd.h>

#include <algorithm>

#include "base/failure.hpp"
#include "client/connection/whereabouts.hpp"
#include "client/output/output.hpp"
#include "proto/foreign_runs.hpp"

namespace counters::client {
namespace {

constexpr std::size_t kMostKeptOutput = 256 << 20;

/// Without what would steer a terminal.
std::string printable_lines(std::string_view text) {
  std::string lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\n\t"), text.size());
    lines += printable(text.substr(0, end));
    lines += text.substr(end, 1);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

}  // namespace

void HostProgress::set(std::size_t index, const std::string& host, v1::Progress progress) {
  const std::lock_guard lock(mutex_);
  const bool is_cleared = progress.ByteSizeLong() == 0;
  progress.set_activity(shortened(progress.activity(), 200) + " on " + host);
  latest_[index] = is_cleared ? std::nullopt : std::optional(std::move(progress));
  display_.set(std::ranges::min(
      latest_, {}, [](const auto& each) { return std::pair(!each, each ? each->fraction() : 0); }));
}

void HostProgress::refresh() {
  const std::lock_guard lock(mutex_);
  display_.refresh();
}

void HostProgress::print(const std::function<void()>& print) {
  const std::lock_guard lock(mutex_);
  display_.clear();
  print();
}

HostAnswers::HostAnswers(std::size_t index, const Arguments& arguments, HostProgress& progress)
    : host(arguments.elsewhere.hosts.at(index)),
      index_(index),
      arguments_(arguments),
      progress_(progress),
      is_alone_(arguments.elsewhere.hosts.size() == 1),
      expected_files_(arguments.output_files) {}

void HostAnswers::take_text(const std::string& text, bool is_output) {
  // A command's own output is let through as it is here. JSON escapes what it has to by itself.
  const bool is_raw = arguments_.show_output || (is_output && isatty(STDOUT_FILENO) == 0);
  const std::string shown = is_raw ? text : printable_lines(text);
  if (is_alone_ || !is_output)
    return progress_.print([&] { (is_output ? print_text : print_to_errors)(shown); });
  if (output.size() + shown.size() > kMostKeptOutput)
    throw Failure(Failure::kWorkload, "{} printed over 256M", host);
  output += shown;
}

void HostAnswers::take_message(const remote::Report::Message& message) const {
  const auto print = message.kind() == "note"      ? print_note
                     : message.kind() == "warning" ? print_warning
                                                   : print_error;
  progress_.print([&] {
    print((is_alone_ && print != print_error ? "" : host + ": ") + shortened(message.text(), 4000));
    if (print == print_error) hint_at_sending(message.text());
  });
}

void HostAnswers::take_file(const remote::Report::File& file) {
  const auto expected = std::ranges::find(expected_files_, file.path());
  if (expected == expected_files_.end())
    throw Failure(Failure::kWorkload, "{} sent a file that was not asked for: {}", host,
                  shortened(printable(file.path()), 200));
  expected_files_.erase(expected);
  write_output(file.path(), file.contents());
}

void HostAnswers::take_accepted(const v1::RunSummary& accepted) {
  if (!is_run_id(accepted.id()) || accepted_id)
    throw Failure(Failure::kWorkload, "{} sent a bad id for its run", host);
  accepted_id = accepted.id();
  note_whereabouts({accepted.id(), host}, arguments_.destination);
}

void HostAnswers::take(remote::Report& report) {
  if (report.has_output()) take_text(report.output(), true);
  if (report.has_errors()) take_text(report.errors(), false);
  if (report.has_message()) take_message(report.message());
  if (report.has_progress()) progress_.set(index_, host, report.progress());
  if (report.has_accepted()) take_accepted(report.accepted());
  if (report.has_file()) take_file(report.file());
  if (report.has_ended()) ended = std::move(*report.mutable_ended());
  progress_.refresh();
}

}  // namespace counters::client
