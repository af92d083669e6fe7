#include "client/options/elsewhere_options.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <map>
#include <set>

#include "base/command_line.hpp"
#include "base/failure.hpp"
#include "client/options/option_values.hpp"
#include "client/output/output.hpp"
#include "experiments/elsewhere/parcel.hpp"

namespace counters::client {
namespace {

constexpr std::size_t kMostHosts = 64;

/// ssh puts the name into the user's ProxyCommand, which a shell reads.
void check_host(const std::string& host) {
  const auto is_plain = [](unsigned char sign) {
    return std::isalnum(sign) != 0 ||
           std::string_view("._-@:%[]/+").find(char(sign)) != std::string::npos;
  };
  if (std::ranges::all_of(host, is_plain) && !host.starts_with('-') && !host.starts_with('@') &&
      !host.starts_with('+') && host.find("@-") == std::string::npos)
    return;
  throw Failure(
      Failure::kInvalid,
      "'{}' is not of the form [USER@]HOST; put options for ssh in ~/.ssh/config or COUNTERS_SSH",
      printable(host));
}

void set_places(const std::string& list, Elsewhere& elsewhere) {
  if (list == "slurm" || list.starts_with("slurm:")) {
    elsewhere.partition = as_text(list).substr(std::min<std::size_t>(list.size(), 6));
    return;
  }
  for (const std::string& host : split_items(list)) {
    check_host(host);
    if (host == "slurm" || host.starts_with("slurm:") ||
        std::ranges::count(elsewhere.hosts, host) > 0)
      throw Failure(Failure::kInvalid, "give slurm alone, or each host once");
    elsewhere.hosts.push_back(host);
  }
}

void add_slurm_option(const std::string& text, Elsewhere& elsewhere) {
  if (!text.starts_with('-'))
    throw Failure(Failure::kInvalid, "give an option of sbatch, as in --slurm-option=--time=30");
  if (text == "--wait" || text == "-W")
    throw Failure(Failure::kInvalid, "counterctl waits by itself; leave out {}", text);
  // A value that follows an equals sign is taken as it is, with the & or | of a constraint.
  if (text.find('=') < text.find(' ')) return elsewhere.slurm_options.push_back(text);
  for (const std::string& word : split_command(text)) elsewhere.slurm_options.push_back(word);
}

std::vector<std::string> values_of(const CLI::App& app, const char* option) {
  const CLI::Option* found = app.get_option_no_throw(option);
  return found != nullptr ? found->results() : std::vector<std::string>();
}

/// The other machine would read its own file of that name, if it has one.
void check_sent_paths(const Arguments& arguments) {
  const std::set<std::string> of_this_side{"--send", "--state-dir", "--socket", "-o", "--output"};
  std::map<std::string, std::string> places;
  for (const std::string& name : arguments.elsewhere.sent) {
    const auto [whole, place] = experiments::place_named(name);
    places[whole] = place;
    if (name.starts_with("../")) places[name] = place;
  }
  std::string previous;
  for (const std::string& word : arguments.words) {
    if (of_this_side.contains(std::exchange(previous, word)) ||
        of_this_side.contains(word.substr(0, word.find('='))))
      continue;
    std::vector<std::string> parts;
    for (const std::string& part : boost::split(parts, word, boost::is_any_of(" ='\""))) {
      for (const auto& [path, place] : places) {
        if (!(part + "/").starts_with(path + "/")) continue;
        const engine::Path there =
            engine::Path(place + part.substr(path.size())).lexically_normal();
        throw Failure(Failure::kInvalid,
                      "what --send copies has another path there; write {} for {}",
                      quote_argument("./" + there.string()), quote_argument(part));
      }
    }
  }
}

void check_combination(const Arguments& arguments) {
  const Elsewhere& elsewhere = arguments.elsewhere;
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, arguments.subcommand) > 0;
  };
  const char* fault = nullptr;
  if (elsewhere.partition && !elsewhere.hosts.empty())
    fault = "give slurm alone, or each host once";
  if (!elsewhere.sent.empty() && !elsewhere.partition && elsewhere.hosts.empty())
    fault = "--send needs --on";
  if (!elsewhere.slurm_options.empty() && !elsewhere.partition)
    fault = "--slurm-option needs --on slurm";
  if (elsewhere.partition && !is_one_of({"run", "compare", "wait", "cancel"}))
    fault = "--on slurm is for run, compare, wait and cancel; squeue and sinfo show the cluster";
  if (elsewhere.partition && arguments.show_output)
    fault = "a task of Slurm has no terminal for --show-output";
  if (elsewhere.hosts.size() > kMostHosts) fault = "--on takes at most 64 hosts";
  if (elsewhere.hosts.size() > 1 && (is_one_of({"bisect"}) || !arguments.output_files.empty()))
    fault = "bisect and -o take one host";
  if (fault != nullptr) throw Failure(Failure::kInvalid, "{}", fault);
  if (!arguments.builds_here) check_sent_paths(arguments);
}

}  // namespace

void add_elsewhere_options(CLI::App& app, Elsewhere& elsewhere) {
  add_value(app, "--on", "HOST",
            "Do it on [USER@]HOST[,HOST...] by ssh ($COUNTERS_SSH), or on slurm[:PARTITION]",
            [&](const std::string& list) { set_places(list, elsewhere); });
  add_value(app, "--send", "PATH",
            "With --on: copy this into the working folder there; may be repeated",
            [&](const std::string& path) { elsewhere.sent.push_back(as_path(path)); })
      ->take_all();
  add_value(app, "--slurm-option", "TEXT", "With --on slurm: an option for sbatch; may be repeated",
            [&](const std::string& text) { add_slurm_option(text, elsewhere); })
      ->take_all();
}

void finish_elsewhere_options(const CLI::App& subcommand, Arguments& arguments) {
  arguments.subcommand = subcommand.get_name();
  arguments.variables = values_of(subcommand, "--env");
  arguments.show_output = !values_of(subcommand, "--show-output").empty();
  arguments.builds_here =
      arguments.subcommand == "bisect" || !values_of(subcommand, "--revisions").empty();
  if (subcommand.get_option_no_throw("-o") != nullptr)
    arguments.output_files = values_of(subcommand, "-o");
  std::erase(arguments.output_files, "-");
  const bool is_in_copy = !arguments.elsewhere.sent.empty() && arguments.task == nullptr;
  for (const std::string& output : values_of(subcommand, "--output")) {
    if (is_in_copy && subcommand.get_option_no_throw("-o") == nullptr && output != "pipe" &&
        output != "null" && !output.starts_with('/'))
      print_note(quote_argument(output) +
                 " goes with the working folder there; to keep it, give an absolute path");
  }
  if (arguments.task == nullptr) return check_combination(arguments);
  // These options are about the client's side.
  arguments.elsewhere = {};
  arguments.destination = {};
}

}  // namespace counters::client
