// What counterctl's command line asked for.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "counters/remote/remote.pb.h"
#include "counters/v1/service.pb.h"

namespace counters::client {

enum class Format { kTable, kJson, kCsv, kMarkdown, kGo };

struct Destination {
  std::optional<std::string> socket, state_dir;
};

/// What --on and its options ask for.
struct Elsewhere {
  std::vector<std::string> hosts;
  std::optional<std::string> partition;  ///< Present for Slurm, and empty for its default.
  std::vector<std::string> sent, slurm_options;
};

struct Arguments;
class Link;
/// Executes a subcommand, and returns the exit status.
using Command = std::function<int(const Arguments& arguments, Link& link)>;

struct Arguments {
  /// Whether the subcommand is executed in this process, at least up to its measuring.
  bool starts_here() const { return elsewhere.hosts.empty() || builds_here; }

  Command command;
  Destination destination;
  Format format = Format::kTable;
  bool is_verbose = false;
  /// The arguments after `--`. A subcommand that accepts them resets this.
  std::optional<std::vector<std::string>> after_dashes;
  std::vector<std::string> environment;  ///< The environment of the measured commands.
  bool show_output = false;
  std::vector<std::string> variables;  ///< The values of --env.

  Elsewhere elsewhere;
  std::string subcommand;
  std::vector<std::string> words;         ///< The command line, for another host.
  std::vector<std::string> output_files;  ///< The only files that another host may send back.
  bool builds_here = false;
  /// On the host of --on: what the client has asked for. Its paths are this host's already.
  const remote::Task* task = nullptr;
  std::shared_ptr<void> parser;  ///< Keeps the parser alive, as it owns the subcommand's options.
};

}  // namespace counters::client
