// The options of `run` and `compare`.
#pragma once

#include <optional>

#include "client/arguments.hpp"
#include "client/options/command_options.hpp"
#include "client/options/option_kinds.hpp"

namespace counters::client {

class MeasureOptions {
 public:
  void add_to_run(CLI::App& app);
  void add_to_compare(CLI::App& app);

  // Call one of these after parsing, to build the request. They throw an INVALID Failure for bad
  // options.
  void finish_run(const CLI::App& app, Arguments& arguments);
  void finish_compare(const CLI::App& app, Arguments& arguments);
  const v1::SubmitRequest& request() const { return submit_; }

 private:
  void add_common(CLI::App& app);

  std::optional<std::string> workload_;
  v1::SubmitRequest submit_;
  v1::SumSpec sum_;
  v1::CompareSpec compare_;
  CommandOptions command_;
  experiments::SuiteOptions suite_;
};

}  // namespace counters::client
