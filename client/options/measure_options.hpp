// The options of `run` and `compare`.
#pragma once

#include <optional>

#include "client/arguments.hpp"
#include "client/options/command_options.hpp"
#include "client/options/option_kinds.hpp"
#include "client/options/revision_options.hpp"

namespace counters::client {

class MeasureOptions {
 public:
  void add_to_run(CLI::App& app);
  void add_to_compare(CLI::App& app);

  // Call one of these after parsing, to build the request. They throw an INVALID Failure for bad
  // options.
  void finish_run(const CLI::App& app, Arguments& arguments);
  void finish_compare(const CLI::App& app, Arguments& arguments);
  /// With --revisions it has one command for each benchmark, which RevisionBuilds multiplies.
  const v1::SubmitRequest& request() const { return submit_; }
  const RevisionOptions& revisions() const { return revisions_; }

 private:
  void add_common(CLI::App& app);
  void describe_for_revisions(const CLI::App& app, const std::vector<std::string>& lines,
                              Arguments& arguments);

  std::optional<std::string> workload_;
  v1::SubmitRequest submit_;
  v1::SumSpec sum_;
  v1::CompareSpec compare_;
  CommandOptions command_;
  RevisionOptions revisions_;
  experiments::SuiteOptions suite_;
};

}  // namespace counters::client
