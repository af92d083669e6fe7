// counterctl's command line.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "counters/v1/service.pb.h"

namespace counters::client {

enum class Format { kTable, kJson, kCsv, kMarkdown, kGo };

struct Destination {
  std::optional<std::string> socket, state_dir;
};

struct Arguments;
class Link;
/// Returns the exit status.
using Command = std::function<int(const Arguments& arguments, Link& link)>;

struct Arguments {
  Command command;
  Destination destination;
  Format format = Format::kTable;
  v1::Request request;
  std::vector<std::string> environment;  ///< Of the commands to measure.
  bool show_output = false;
  std::shared_ptr<void> parser;  ///< A command's options live in it.
};

/// An exit status if there is nothing to do, having printed the help or the mistake.
std::variant<Arguments, int> parse_arguments(int argc, char** argv);

}  // namespace counters::client
