#include "experiments/suites/suite.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>

#include "base/failure.hpp"
#include "engine/workloads/command/command_plan.hpp"

namespace counters::experiments {
namespace {

namespace fs = std::filesystem;

std::set<std::string> placeholders_of(const SuiteEntry& entry) {
  std::set<std::string> names = placeholders_in(entry.folder + " " + entry.input);
  for (const auto* step : {&entry.command, &entry.setup, &entry.prepare, &entry.cleanup}) {
    if (*step) names.merge((*step)->placeholders());
  }
  for (const auto& [name, value] : entry.environment) names.merge(placeholders_in(value));
  return names;
}

Settings merged_settings(const SuiteFile& file, const SuiteOptions& options) {
  std::set<std::string> used;
  for (const SuiteEntry& entry : file.entries) used.merge(placeholders_of(entry));
  Settings settings = options.settings;
  for (const Setting& given : settings) {
    if (used.contains(given.name)) continue;
    throw Failure(Failure::kInvalid, "--set {0} has no effect, as {1} has no {{{0}}}", given.name,
                  options.file);
  }
  for (const Setting& preset : file.settings) {
    const bool is_given = std::ranges::count(settings, preset.name, &Setting::name) > 0;
    if (!is_given && used.contains(preset.name)) settings.push_back(preset);
  }
  return settings;
}

/// The entry's command with `values` filled in. The caller sets its name and settings.
v1::Command expand_entry(const SuiteEntry& entry, const Values& values, const fs::path& folder) {
  v1::Command command = entry.command->expand(values);
  if (entry.setup) *command.mutable_setup() = entry.setup->expand(values);
  if (entry.prepare) *command.mutable_prepare() = entry.prepare->expand(values);
  if (entry.cleanup) *command.mutable_cleanup() = entry.cleanup->expand(values);
  if (!entry.folder.empty()) command.set_directory(folder / expand_text(entry.folder, values));
  command.set_input(expand_text(entry.input, values));
  for (const auto& [name, value] : entry.environment) {
    command.add_environment(name + "=" + expand_text(value, values));
  }
  return command;
}

/// Refuses sides that have different set-ups but execute the same command. All set-ups run before
/// any execution, so every side would measure what the last set-up built.
void refuse_shared_product(const v1::CommandSpec& spec) {
  std::map<std::string, std::string> setups;  // Keyed by arguments, folder and input.
  for (const v1::Command& command : spec.commands()) {
    if (!command.has_setup()) continue;
    v1::Command executed;
    *executed.mutable_arguments() = command.arguments();
    executed.set_directory(command.directory());
    executed.set_input(command.input());
    v1::Command built = command.setup();
    *built.mutable_environment() = command.environment();
    const std::string setup = built.SerializeAsString();
    if (setups.emplace(executed.SerializeAsString(), setup).first->second == setup) continue;
    throw Failure(
        Failure::kInvalid,
        "its sides differ only in their set-up or its variables, so all would measure what "
        "the last one built; put the placeholder in the command or the folder too");
  }
}

/// Whether one of `cases` is part of the entry's name, or is `ENTRY/TEXT` for the benchmarks of its
/// harness. Those that select it are taken from `unmet`.
bool select_cases(const std::vector<std::string>& cases, SuiteEntry& entry,
                  std::set<std::string>& unmet) {
  bool is_whole = cases.empty();
  std::vector<std::string> within;
  for (const std::string& part : cases) {
    const bool names_entry = boost::icontains(entry.name, part);
    const bool names_benchmark = boost::istarts_with(part, entry.name + "/");
    if (names_benchmark) within.push_back(part.substr(entry.name.size() + 1));
    if (names_entry || names_benchmark) unmet.erase(part);
    is_whole = is_whole || names_entry;
  }
  if (is_whole || within.empty()) return is_whole;
  entry.settings.mutable_command()->mutable_harness()->mutable_cases()->Add(within.begin(),
                                                                            within.end());
  return true;
}

class SuiteBuilder {
 public:
  SuiteBuilder(const SuiteOptions& options, Settings settings, const fs::path& folder)
      : options_(options), settings_(std::move(settings)) {
    suite_.folder = folder;
    suite_.spec.set_file(printable(options.file));
    if (!compares()) return;
    for (const Values& values : combinations(settings_, engine::kMaxCommands)) {
      suite_.spec.add_sides(describe_values(settings_, values));
    }
    if (suite_.spec.sides_size() > 1) return;
    throw Failure(Failure::kInvalid, "name the sides to compare, as in --set cc=old,new");
  }

  void add(const SuiteEntry& entry) {
    const std::set<std::string> used = placeholders_of(entry);
    Settings own = settings_;
    if (!compares()) std::erase_if(own, [&](const Setting& of) { return !used.contains(of.name); });
    v1::RunSpec* benchmark = nullptr;
    for (const Values& values : combinations(own, engine::kMaxCommands)) {
      const std::string varied = describe_values(own, values);
      const std::string name =
          varied.empty() ? entry.name : fmt::format("{} [{}]", entry.name, shortened(varied, 120));
      if (benchmark == nullptr || !compares())
        benchmark = begin(entry, compares() ? entry.name : name);
      v1::Command& command = *benchmark->mutable_command()->add_commands() =
          expand_entry(entry, values, suite_.folder);
      command.set_name(name);
      for (const auto& [key, value] : values) (*command.mutable_settings())[key] = printable(value);
      if (!compares() || benchmark->command().commands_size() == suite_.spec.sides_size()) {
        refuse_shared_product(benchmark->command());
        // Check the benchmark here, where an error can name its line in the file.
        const engine::CommandPlan checked(*benchmark);
      }
    }
  }

  Suite take() && { return std::move(suite_); }

 private:
  bool compares() const { return options_.common.command().has_compare(); }

  v1::RunSpec* begin(const SuiteEntry& entry, const std::string& name) {
    const v1::RunSpec& common = options_.common;
    v1::RunSpec& benchmark = *suite_.spec.add_benchmarks() = entry.settings;
    if (!common.events().empty()) benchmark.clear_events();
    if (common.has_repeat() || common.has_budget()) {
      benchmark.clear_repeat();
      benchmark.clear_budget();
    }
    if (common.command().output() != v1::OUTPUT_UNSPECIFIED)
      benchmark.mutable_command()->clear_output_file();
    benchmark.MergeFrom(common);
    if (benchmark.command().output() == v1::OUTPUT_UNSPECIFIED)
      benchmark.mutable_command()->set_output(v1::TO_PIPE);
    benchmark.mutable_command()->set_directory(suite_.folder);
    benchmark.mutable_command()->set_benchmark(name);
    return &benchmark;
  }

  const SuiteOptions& options_;
  Settings settings_;
  Suite suite_;
};

}  // namespace

Suite load_suite(const SuiteOptions& options) {
  const SuiteFile file = read_suite_file(options.file);
  // A pipe has no folder of its own.
  const bool has_folder =
      is_regular_file(fs::path(options.file)) && !options.file.starts_with("/dev/");
  SuiteBuilder builder(
      options, merged_settings(file, options),
      has_folder ? canonical(fs::absolute(options.file).parent_path()) : fs::current_path());
  std::set<std::string> unmet(options.cases.begin(), options.cases.end());
  for (const SuiteEntry& entry : file.entries) {
    SuiteEntry selected = entry;
    if (!select_cases(options.cases, selected, unmet)) continue;
    try {
      builder.add(selected);
    } catch (const Failure& failure) {
      throw Failure(failure.code(), "{}: benchmark {}: {}", entry.place, entry.name,
                    failure.what());
    }
  }
  if (unmet.empty()) return std::move(builder).take();
  throw Failure(Failure::kInvalid, "no benchmark of {} has '{}' in its name", options.file,
                *unmet.begin());
}

Suite make_suite(SuiteEntry entry, SuiteOptions options) {
  const std::string line =
      printable(entry.command->text() + (entry.input.empty() ? "" : " < " + entry.input));
  options.file = shortened(line, 70);
  // If the entry has no name, each command is named after its arguments and input, as it would be
  // without --set. If some setting appears in neither, the commands need explicit names that show
  // its value.
  std::set<std::string> shown = entry.command->placeholders();
  shown.merge(placeholders_in(entry.input));
  const bool names_itself =
      entry.name.empty() && std::ranges::all_of(options.settings, [&](const Setting& each) {
        return shown.contains(each.name);
      });
  if (entry.name.empty()) entry.name = names_itself ? options.file : line;
  SuiteBuilder builder(options, merged_settings({.entries = {entry}}, options), fs::current_path());
  builder.add(entry);
  Suite suite = std::move(builder).take();
  if (!names_itself) return suite;
  for (v1::RunSpec& benchmark : *suite.spec.mutable_benchmarks()) {
    for (v1::Command& command : *benchmark.mutable_command()->mutable_commands())
      command.clear_name();
  }
  return suite;
}

}  // namespace counters::experiments
