// The options of `run` and `compare`.
#pragma once

#include <optional>

#include "arguments.hpp"
#include "command_options.hpp"
#include "option_kinds.hpp"

namespace counters::client {

using AfterDashes = std::optional<std::vector<std::string>>;

class MeasureOptions {
 public:
  void add_to_run(CLI::App& app);
  void add_to_compare(CLI::App& app);

  // After parsing, these make the request. They throw an INVALID Failure.
  void finish_run(const CLI::App& app, const AfterDashes& command, Arguments& arguments);
  void finish_compare(const CLI::App& app, const AfterDashes& more, Arguments& arguments);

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
