// What counterctl's command line asked for.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "counters/v1/service.pb.h"

namespace counters::client {

enum class Format { kTable, kJson, kCsv, kMarkdown, kGo };

struct Destination {
  std::optional<std::string> socket, state_dir;
};

struct Arguments;
class Link;
/// Executes a subcommand, and returns the exit status.
using Command = std::function<int(const Arguments& arguments, Link& link)>;

struct Arguments {
  Command command;
  Destination destination;
  Format format = Format::kTable;
  bool is_verbose = false;
  /// The arguments after `--`. A subcommand that accepts them resets this.
  std::optional<std::vector<std::string>> after_dashes;
  std::vector<std::string> environment;  ///< The environment of the measured commands.
  bool show_output = false;
  std::shared_ptr<void> parser;  ///< Keeps the parser alive, as it owns the subcommand's options.
};

}  // namespace counters::client
