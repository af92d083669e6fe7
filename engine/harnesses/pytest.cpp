// Works with counters_pytest.py, which says what the files between the two hold.
#include <fstream>
#include <nlohmann/json.hpp>

#include "base/failure.hpp"
#include "engine/harnesses/arguments.hpp"
#include "engine/harnesses/kinds.hpp"
#include "engine/harnesses/slice_results.hpp"
#include "engine/process/redaction.hpp"
#include "engine/process/spawn.hpp"
#include "engine/process/tool.hpp"

namespace counters::engine {
namespace {

class Pytest final : public Harness {
 public:
  Pytest(const Launch& command, HarnessTools tools)
      : tools_(std::move(tools)),
        command_(with_arguments(command, {"-p", "counters_pytest", "-o",
                                          "cache_dir=" + (tools_.folder / "cache").string()})) {
    const std::optional<std::string> path = find_variable(command_.environment, "PYTHONPATH");
    set_variable(command_.environment,
                 "PYTHONPATH=" + (path ? *path + ":" : "") + tools_.folder.string());
  }

  v1::Harness kind() const override { return v1::PYTEST_BENCHMARK; }
  bool is_batched() const override { return true; }

  std::vector<Benchmark> list() override {
    // A copy, since Python writes its bytecode beside the source.
    copy_file(helper_program("counters_pytest.py"), tools_.folder / "counters_pytest.py");
    const Launcher::Execution listed =
        tools_.compile(with_arguments(command_, {"--collect-only", "-q"}));
    const std::vector<nlohmann::json> events = take_events();
    if (!events.empty() && listed.outcome.status != 0)
      report_bad_end("listing the benchmarks of " + command_.display,
                     {listed.outcome, last_lines(listed)}, "");
    std::vector<Benchmark> benchmarks;
    for (const nlohmann::json& event : events) {
      const std::string id = event.value("id", "");
      const std::string name = event.value("name", "");
      benchmarks.push_back({.name = printable(name),
                            .full_name = printable(id),
                            .reported_name = id,
                            .selection = {"-k", name}});
    }
    return benchmarks;
  }

  Launch slice(Benchmarks benchmarks, const SliceLength& length) const override {
    nlohmann::json wanted = nlohmann::json::array();
    for (const Benchmark* each : benchmarks) wanted.push_back(each->reported_name);
    std::ofstream(tools_.folder / "wanted.json") << wanted;
    return with_arguments(command_, {"-q", "--maxfail=0", "--benchmark-min-rounds=1",
                                     "--benchmark-max-time=" + seconds_text(length.time)});
  }

  std::vector<SliceResult> read(Benchmarks benchmarks,
                                const Launcher::Execution& execution) const override {
    const std::string cut_short =
        failure_of({execution.outcome, last_lines(execution), {}, {}, {}, {}, execution.has_hung})
            .value_or("failed: pytest reported no result for it");
    std::map<std::string, SliceResult> results;
    for (const nlohmann::json& event : take_events()) {
      SliceResult& result =
          results[event.value("id", "")] = {.failure = event.value("failure", cut_short)};
      if (!event.contains("seconds")) continue;
      result = {.iterations = event.value("iterations", 1.0),
                .figures = {analysis::own_figure(kWallTime, 1e9 * event.value("seconds", 0.0),
                                                 v1::IMPORTED)}};
    }
    std::vector<SliceResult> wanted;
    for (const Benchmark* each : benchmarks) {
      const auto found = results.find(each->reported_name);
      if (found != results.end())
        wanted.push_back(found->second);
      else
        wanted.push_back(results.empty() ? SliceResult{.failure = cut_short}
                                         : SliceResult{SliceResult::kNotReached});
    }
    return wanted;
  }

 private:
  /// pytest reports its errors on standard output.
  std::string last_lines(const Launcher::Execution& execution) const {
    return execution.error_tail.empty()
               ? redacted_tail(execution.output, command_.environment, command_.chosen_variables)
               : execution.error_tail;
  }

  /// Leaves out a line that was cut short.
  std::vector<nlohmann::json> take_events() const {
    std::vector<nlohmann::json> events;
    for (const std::string& line :
         lines_of(read_text(tools_.folder / "events.json").value_or(""))) {
      if (nlohmann::json event = nlohmann::json::parse(line, nullptr, false); event.is_object())
        events.push_back(std::move(event));
    }
    remove(tools_.folder / "events.json");
    return events;
  }

  HarnessTools tools_;
  Launch command_;
};

}  // namespace

std::unique_ptr<Harness> make_pytest(const Launch& command, const HarnessTools& tools) {
  return std::make_unique<Pytest>(command, tools);
}

}  // namespace counters::engine
