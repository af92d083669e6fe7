// Any command that prints results, such as a script around a harness. A slice is the whole command.
#include <fmt/format.h>
#include <algorithm>
#include <fstream>

#include "base/command_line.hpp"
#include "engine/harnesses/kinds.hpp"
#include "engine/harnesses/slice_results.hpp"
#include "engine/process/tool.hpp"
#include "exchange/importing/unique_names.hpp"

namespace counters::engine {
namespace {

bool is_pytest_table(const std::string& output) {
  return output.find("-\nName (time in ") != std::string::npos;
}

class PrintingCommand final : public Harness {
 public:
  /// The results go to `file` if that is given, and else to standard output.
  PrintingCommand(Launch command, HarnessTools tools, Path file = {})
      : command_(std::move(command)), tools_(std::move(tools)), file_(std::move(file)) {}

  v1::Harness kind() const override { return v1::PRINTED_RESULTS; }
  bool is_batched() const override { return true; }
  const char* why_not_fixed() const override { return "the command picks its own iterations"; }

  std::vector<Benchmark> list() override {
    const Launcher::Execution tried = tools_.compile(command_);
    std::vector<Benchmark> benchmarks;
    for (const v1::Case& each : reported_by(tried).cases)
      benchmarks.push_back(
          {.name = each.name(), .reported_name = each.name(), .failure = result_of(each).failure});
    return benchmarks;
  }

  Launch slice(Benchmarks /*benchmarks*/, const SliceLength& /*length*/) const override {
    return command_;
  }

  std::vector<SliceResult> read(Benchmarks benchmarks,
                                const Launcher::Execution& execution) const override {
    const Reported reported = reported_by(execution);
    std::map<std::string, const v1::Case*> by_name;
    for (const v1::Case& each : reported.cases) by_name[each.name()] = &each;
    // A status that a failed benchmark explains leaves the others' figures good.
    const bool is_explained = std::ranges::any_of(reported.cases, &v1::Case::has_failure);
    std::vector<SliceResult> results;
    for (const Benchmark* each : benchmarks) {
      const v1::Case* own = by_name[each->reported_name];
      results.push_back(own != nullptr && is_explained ? result_of(*own)
                                                       : result_of(own, reported, execution));
    }
    return results;
  }

 private:
  Reported reported_by(const Launcher::Execution& execution) const {
    Reported reported = file_.empty() ? read_reported(execution.output) : take_reported(file_);
    exchange::UniqueNames names;
    for (v1::Case& each : reported.cases) each.set_name(names.claim(each.name()));
    return reported;
  }

  Launch command_;
  HarnessTools tools_;
  Path file_;
};

}  // namespace

bool has_printed_results(const std::string& output, std::optional<std::string>* damage) {
  if (output.empty() || output.find('\0') != std::string::npos) return false;
  if (is_google_table(output) || is_pytest_table(output)) return true;
  const Reported reported = read_reported(output);
  if (damage != nullptr && reported.damage) *damage = reported.damage;
  return !reported.cases.empty();
}

bool share_result_file(const v1::CommandSpec& spec) {
  const auto holds_results = [&](const std::string& name) {
    const Path file = Path(spec.directory()) / name;
    std::error_code error;
    if (!is_regular_file(file, error)) return false;
    std::string start(std::min<std::size_t>(file_size(file, error), 1 << 20), '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    std::optional<std::string> damage;
    return !start.starts_with("#!") && (has_printed_results(start, &damage) || damage);
  };
  const auto is_shared = [&](const std::string& word) {
    return std::ranges::all_of(spec.commands(), [&](const v1::Command& each) {
      return std::ranges::count(each.arguments(), word) > 0;
    });
  };
  const auto& words = spec.commands(0).arguments();
  return spec.commands_size() > 1 &&
         (holds_results(spec.input()) ||
          std::any_of(words.begin() + 1, words.end(), [&](const std::string& word) {
            return is_shared(word) && holds_results(word);
          }));
}

std::unique_ptr<Harness> harness_by_output(const Launch& command, const std::string& output,
                                           const HarnessTools& tools) {
  if (!has_printed_results(output)) return nullptr;
  Launch asking = command;
  if (is_google_table(output)) {
    set_variable(asking.environment, "BENCHMARK_FORMAT=json");
    return std::make_unique<PrintingCommand>(asking, tools);
  }
  if (is_pytest_table(output)) {
    const Path file = tools.folder / "results.json";
    set_variable(asking.environment,
                 fmt::format("PYTEST_ADDOPTS={} {}",
                             find_variable(asking.environment, "PYTEST_ADDOPTS").value_or(""),
                             quote_argument("--benchmark-json=" + file.string())));
    return std::make_unique<PrintingCommand>(asking, tools, file);
  }
  return std::make_unique<PrintingCommand>(command, tools);
}

}  // namespace counters::engine
