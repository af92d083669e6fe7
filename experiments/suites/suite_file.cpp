#include "experiments/suites/suite_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>
#include <fstream>
#include <functional>
#include <span>

#include "base/failure.hpp"
#include "base/quantities.hpp"
#include "engine/workloads/command/command_plan.hpp"
#include "engine/workloads/spec_checks.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::experiments {
namespace {

constexpr std::streamsize kLargestSuiteBytes = 512 << 10;

constexpr std::string_view kTopKeys[] = {"benchmark", "defaults", "set"};
constexpr std::string_view kEntryKeys[] = {
    "name",    "command",        "folder", "setup", "prepare", "cleanup", "output",
    "events",  "input",          "env",    "shell", "repeat",  "warmup",  "budget",
    "timeout", "ignore_failure", "harness"};

std::string text_of(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  throw Failure(Failure::kInvalid, "it must be text in quotes");
}

std::vector<std::string> texts_of(const toml::node& node) {
  if (!node.is_array()) return {text_of(node)};
  std::vector<std::string> texts;
  for (const toml::node& item : *node.as_array()) texts.push_back(text_of(item));
  if (texts.empty()) throw Failure(Failure::kInvalid, "the list is empty");
  return texts;
}

bool flag_of(const toml::node& node) {
  if (const auto* flag = node.as_boolean()) return flag->get();
  throw Failure(Failure::kInvalid, "it must be true or false, without quotes");
}

std::uint32_t count_of(const toml::node& node) {
  const auto* number = node.as_integer();
  if (number != nullptr && number->get() >= 0 && number->get() <= UINT32_MAX) {
    return static_cast<std::uint32_t>(number->get());
  }
  throw Failure(Failure::kInvalid, "it must be a whole number from 0 up, without quotes");
}

class SuiteReader {
 public:
  explicit SuiteReader(const std::string& path) : path_(path) {}

  SuiteFile read(const toml::table& top) {
    check_keys(top, kTopKeys);
    SuiteFile suite;
    const toml::table none;
    for (const auto& [name, values] : table_at(top, "set", none)) {
      const std::string placeholder(name.str());
      within(placeholder, values, [&](const toml::node& node) {
        for (const std::string& value : texts_of(node))
          add_value(suite.settings, placeholder, value);
      });
    }
    const toml::table& defaults = table_at(top, "defaults", none);
    check_keys(defaults, std::span(kEntryKeys).subspan(1));
    const toml::node* listed = top.get("benchmark");
    if (listed == nullptr || !listed->is_array_of_tables()) {
      refuse(listed != nullptr ? *listed : static_cast<const toml::node&>(top),
             "a suite needs benchmarks, each under a line [[benchmark]]");
    }
    std::set<std::string> names;
    for (const toml::node& each : *listed->as_array()) {
      const SuiteEntry& entry = suite.entries.emplace_back(read_entry(*each.as_table(), defaults));
      if (!names.insert(entry.name).second) refuse(each, "two benchmarks are named " + entry.name);
    }
    return suite;
  }

 private:
  std::string place_of(const toml::source_region& source) const {
    return fmt::format("{}:{}", path_, std::max(source.begin.line, 1U));
  }

  [[noreturn]] void refuse(const toml::node& node, const std::string& problem) const {
    throw Failure(Failure::kInvalid, "{}: {}", place_of(node.source()), problem);
  }

  void within(std::string_view key, const toml::node& node,
              const std::function<void(const toml::node&)>& take) const {
    try {
      take(node);
    } catch (const Failure& failure) {
      refuse(node, fmt::format("{}: {}", key, failure.what()));
    }
  }

  void check_keys(const toml::table& table, std::span<const std::string_view> known) const {
    for (const auto& [key, value] : table) {
      if (std::ranges::count(known, key.str()) > 0) continue;
      throw Failure(Failure::kInvalid, "{}: unknown key '{}'; the keys allowed here are {}",
                    place_of(key.source()), key.str(), fmt::join(known, ", "));
    }
  }

  const toml::table& table_at(const toml::table& top, const char* key,
                              const toml::table& none) const {
    const toml::node* node = top.get(key);
    if (node != nullptr && !node->is_table()) refuse(*node, fmt::format("write it as [{}]", key));
    return node != nullptr ? *node->as_table() : none;
  }

  SuiteEntry read_entry(const toml::table& own, const toml::table& defaults) const {
    using Node = const toml::node&;
    check_keys(own, kEntryKeys);
    const bool has_own_length = own.contains("repeat") || own.contains("budget");
    const auto take = [&](std::string_view key, const std::function<void(Node)>& set) {
      const bool inherits = !has_own_length || (key != "repeat" && key != "budget");
      const toml::node* node = own.contains(key) || !inherits ? own.get(key) : defaults.get(key);
      if (node != nullptr) within(key, *node, set);
    };
    SuiteEntry entry{.place = place_of(own.source())};
    v1::RunSpec& spec = entry.settings;
    bool shell = false;
    const auto template_of = [&](Node node) {
      return node.is_array() ? CommandTemplate(texts_of(node))
                             : CommandTemplate(text_of(node), shell);
    };
    take("shell", [&](Node node) { shell = flag_of(node); });
    take("name", [&](Node node) { entry.name = text_of(node); });
    take("command", [&](Node node) { entry.command = template_of(node); });
    take("setup", [&](Node node) { entry.setup = template_of(node); });
    take("prepare", [&](Node node) { entry.prepare = template_of(node); });
    take("cleanup", [&](Node node) { entry.cleanup = template_of(node); });
    take("output", [&](Node node) { engine::set_output(text_of(node), *spec.mutable_command()); });
    take("folder", [&](Node node) { entry.folder = text_of(node); });
    take("input", [&](Node node) { entry.input = text_of(node); });
    take("events", [&](Node node) {
      for (const std::string& events : texts_of(node)) spec.add_events(events);
      engine::complete_events(spec);
    });
    take("repeat", [&](Node node) { spec.set_repeat(count_of(node)); });
    take("warmup", [&](Node node) { spec.set_warmup(count_of(node)); });
    take("budget",
         [&](Node node) { *spec.mutable_budget() = to_proto(parse_duration(text_of(node))); });
    take("timeout",
         [&](Node node) { *spec.mutable_timeout() = to_proto(parse_duration(text_of(node))); });
    take("ignore_failure",
         [&](Node node) { spec.mutable_command()->set_ignore_failure(flag_of(node)); });
    take("harness", [&](Node node) {
      spec.mutable_command()->mutable_harness()->set_kind(parse_harness(text_of(node)));
    });
    for (const toml::table* table : {&defaults, &own}) {
      if (const toml::node* variables = table->get("env")) {
        within("env", *variables, [&](Node node) { add_variables(node, entry.environment); });
      }
    }
    if (entry.name.empty() || !entry.command) refuse(own, "a benchmark needs a name and a command");
    if (!placeholders_in(entry.name).empty()) {
      refuse(own, "a name takes no placeholder; the values that vary are added to it");
    }
    return entry;
  }

  static void add_variables(const toml::node& node, Values& environment) {
    if (!node.is_table()) throw Failure(Failure::kInvalid, "write it as {{ NAME = \"value\" }}");
    for (const auto& [name, value] : *node.as_table()) {
      if (name.empty() || name.str().find('=') != std::string_view::npos) {
        throw Failure(Failure::kInvalid, "'{}' is not a valid variable name", name.str());
      }
      environment[std::string(name.str())] = text_of(value);
    }
  }

  const std::string& path_;
};

}  // namespace

SuiteFile read_suite_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  std::string text(kLargestSuiteBytes + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file.is_open() || file.bad()) {
    throw Failure(Failure::kInvalid, "cannot read {}: {}", path, errno_text());
  }
  if (file.gcount() > kLargestSuiteBytes) {
    throw Failure(Failure::kInvalid, "{} is past the limit of {} for a suite", path,
                  format_size(kLargestSuiteBytes));
  }
  text.resize(file.gcount());
  try {
    return SuiteReader(path).read(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw Failure(Failure::kInvalid, "{}:{}: this is not TOML in UTF-8: {}", path,
                  error.source().begin.line, error.description());
  }
}

}  // namespace counters::experiments
