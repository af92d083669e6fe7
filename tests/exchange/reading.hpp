// Reads fixtures, and text as if it were a file.
#pragma once

#include <gmock/gmock.h>

#include <fstream>
#include <sstream>

#include "exchange/result_files.hpp"
#include "proto/runs.hpp"
#include "tests/support/scratch.hpp"

namespace counters::exchange {

using testing::AllOf;
using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

inline std::string fixture(const std::string& name) {
  std::ostringstream text;
  text << std::ifstream(FIXTURES + name).rdbuf();
  return text.str();
}

inline std::vector<v1::Run> runs_at(const std::string& path) {
  std::vector<v1::Run> runs;
  read_results(path, [&](v1::Run run) { runs.push_back(std::move(run)); });
  return runs;
}

inline std::string written(const std::unique_ptr<RunWriter>& writer, const v1::RunSet& runs) {
  for (const v1::Run& run : runs.runs()) writer->write(run);
  return writer->finish();
}
inline std::string to_export(const v1::RunSet& runs) { return written(make_export_writer(), runs); }
inline std::string to_go_format(const v1::RunSet& runs) { return written(make_go_writer(), runs); }

inline v1::RunSet set_of(const std::vector<v1::Run>& runs) {
  v1::RunSet set;
  for (const v1::Run& run : runs) *set.add_runs() = run;
  return set;
}

inline std::vector<v1::Run> runs_in(const std::string& text) {
  const Scratch scratch;
  std::ofstream(scratch.path() / "file") << text;
  return runs_at(scratch.path() / "file");
}

inline v1::Run run_in(const std::string& text) {
  const std::vector<v1::Run> runs = runs_in(text);
  EXPECT_EQ(runs.size(), 1);
  return runs.at(0);
}

/// What follows `FILE:` in the message.
inline std::string refusal_for(const std::string& text) {
  const std::string message = refusal_of([&] { runs_in(text); });
  const std::size_t at = message.find("/file:");
  return at == message.npos ? message : message.substr(at + 6);
}

inline v1::Case case_named(const v1::Run& run, const std::string& name) {
  for (const v1::Case& each : run.cases()) {
    if (each.name() == name) return each;
  }
  throw std::out_of_range("no case " + name);
}

inline std::vector<std::string> names_in(const v1::Run& run) {
  std::vector<std::string> names;
  for (const v1::Case& each : run.cases()) names.push_back(each.name());
  return names;
}

inline std::vector<double> times_in(const v1::Run& run, const std::string& name) {
  return kept_values(case_named(run, name), kWallTime);
}

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != text.npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

/// Reads `text` as a file, and expects the same of it as printed output and as users save it.
inline v1::Run run_in_any_form(const std::string& text) {
  v1::Run run = run_in(text);
  const std::string saved =
      "\xef\xbb\xbf" + replaced("[INFO] starting\n" + text + "\ndone\n", "\n", "\r\n");
  EXPECT_EQ(run_in(saved).id(), run.id());
  EXPECT_EQ(read_printed_results(saved, "output").at(0).id(), run.id());
  return run;
}

}  // namespace counters::exchange
