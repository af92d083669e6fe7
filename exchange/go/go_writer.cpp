#include <fmt/compile.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "exchange/go/go_log.hpp"
#include "exchange/go/go_writer.hpp"
#include "exchange/importing/imported_case.hpp"
#include "exchange/importing/unique_names.hpp"
#include "proto/runs.hpp"

namespace counters::exchange {
namespace {

/// Replaces every Unicode space with `_`, since Go's readers split a line at any of them.
std::string as_go_word(std::string_view text) {
  constexpr std::string_view kSpaces[] = {" ",      "\u00a0", "\u1680", "\u2000", "\u2001",
                                          "\u2002", "\u2003", "\u2004", "\u2005", "\u2006",
                                          "\u2007", "\u2008", "\u2009", "\u200a", "\u2028",
                                          "\u2029", "\u202f", "\u205f", "\u3000"};
  std::string word = printable(text);
  for (const std::string_view space : kSpaces) {
    for (std::size_t at = word.find(space); at != word.npos; at = word.find(space, at)) {
      word.replace(at, space.size(), "_");
    }
  }
  return word;
}

bool is_go_run(const v1::Run& run) { return run.spec().imported().tool() == "go"; }

std::string go_name_of(const v1::Run& run, const v1::Case& of) {
  std::string_view name = of.name();
  const std::string package = parameter_of(of, "pkg") + ".";
  if (is_go_run(run) && name == of.key() && name.starts_with(package)) {
    name.remove_prefix(package.size());
  }
  std::string word = as_go_word(name);
  if (!word.empty() && is_lower(word.front())) word.front() = static_cast<char>(word[0] - 0x20);
  return fmt::format("{}{}", kGoPrefix, word);
}

/// The unit to write for a metric. It includes the source and the scope, as the format has no other
/// place for them.
std::string go_unit_of(const v1::Run& run, const std::string& name, const v1::Metric& metric) {
  std::string unit = as_go_word(name);
  if (name == kWallTime || name == kThroughput) {
    unit = name == kWallTime ? "ns/op" : "B/s";
  } else if (!is_go_run(run)) {
    const bool has_scope = name == kUserTime || name == kSystemTime || contains(name, ":");
    if (!has_scope && metric.scope() == v1::USER) unit += ":u";
    if (!has_scope && metric.scope() == v1::KERNEL) unit += ":k";
    if (!metric.unit().empty()) unit += "-" + as_go_word(metric.unit());
    if (!is_higher_better(name, metric) && name != kMaxRss) unit += "/op";
  }
  if (unit.empty() || to_number(unit)) unit += "/op";
  if (metric.source() == v1::ESTIMATED) return "estimated-" + unit;
  if (tool_of(metric) == kTranslator) return "translated-" + unit;
  if (metric.source() == v1::SIMULATED) return "simulated-" + unit;
  if (metric.source() == v1::TRACED) return "traced-" + unit;
  const bool is_scaled = metric.source() == v1::SCALED || metric.note().starts_with(kScaledNote);
  return is_scaled ? "scaled-" + unit : unit;
}

GoSettings go_settings_of(const v1::Run& run, const v1::Case& of) {
  GoSettings settings;
  const auto set = [&](const std::string& key, std::string_view value) {
    if (!trimmed(value).empty()) settings[key] = printable(trimmed(value));
  };
  if (is_go_run(run)) {
    for (const auto& [key, value] : of.parameters()) {
      const std::string line = key + ":";
      const std::optional<GoSetting> setting = parse_go_setting(line);
      if (setting && setting->key == key && printable(key) == key) set(key, value);
    }
  }
  const std::string& architecture = run.host().architecture();
  set("goarch", architecture == "x86_64"    ? "amd64"
                : architecture == "aarch64" ? "arm64"
                                            : architecture);
  set("cpu", run.host().cpu_model());
  const v1::Revision& revision = of.has_revision() ? of.revision() : run.revision();
  set("commit", revision.commit() + (revision.dirty() ? "-dirty" : ""));
  set("label", run.label());
  set("run", short_id(run.id()));  // Keeps a reader from pooling separate runs.
  return settings;
}

/// Pairs of a metric and its unit.
using GoUnits = std::vector<std::pair<std::string, std::string>>;

class GoWriter : public RunWriter {
 public:
  void write(v1::Run run) override {
    names_.clear();
    for (const v1::Case& each : run.cases()) {
      if (each.has_failure() || has_usable_figures(run, each)) write_case(run, each);
    }
  }
  std::string finish() override { return std::move(text_); }

 private:
  void write_case(const v1::Run& run, const v1::Case& of);
  void write_settings(GoSettings wanted);
  GoUnits write_units(const v1::Run& run, const v1::Case& of);
  void write_samples(const std::string& name, const v1::Case& of, const GoUnits& units);
  void write_listed_values(const std::string& name, const v1::Case& of, const GoUnits& units);

  std::string text_;
  GoSettings settings_;
  std::set<std::string> described_units_;
  /// The names used in each package. Different names that as_go_word() makes equal must stay
  /// distinct.
  std::map<std::string, UniqueNames> names_;
};

void append_value(double value, const std::string& unit, std::string& line) {
  fmt::format_to(std::back_inserter(line), FMT_COMPILE("\t{} {}"), value, unit);
}

void GoWriter::write_settings(GoSettings wanted) {
  if (wanted == settings_) return;
  if (!text_.empty()) text_ += '\n';
  for (const auto& [key, value] : settings_) {
    if (!wanted.contains(key)) text_ += key + ":\n";
  }
  for (const auto& [key, value] : wanted) text_ += fmt::format("{}: {}\n", key, value);
  settings_ = std::move(wanted);
}

GoUnits GoWriter::write_units(const v1::Run& run, const v1::Case& of) {
  GoUnits units;
  UniqueNames used(UniqueNames::Style::kGo);
  for (const std::string& name : of.metric_order()) {
    const v1::Metric& metric = metric_of(of, name);
    if (!metric.has_median() || kept_values(of, name).empty()) continue;
    const std::string unit = used.claim(go_unit_of(run, name, metric));
    units.emplace_back(name, unit);
    if (!described_units_.insert(unit).second) continue;
    const bool is_exact = metric.exact() || metric.source() == v1::TRACED;
    text_ += fmt::format("Unit {} better={}{}\n", unit,
                         is_higher_better(name, metric) ? "higher" : "lower",
                         is_exact ? " assume=exact" : "");
  }
  return units;
}

void GoWriter::write_case(const v1::Run& run, const v1::Case& of) {
  write_settings(go_settings_of(run, of));
  const auto package = names_.try_emplace(parameter_of(of, "pkg"), UniqueNames::Style::kGo).first;
  const std::string name = package->second.claim(go_name_of(run, of));
  if (of.has_failure()) {
    text_ += fmt::format("--- {}: {}\n", was_skipped(of) ? "SKIP" : "FAIL", name);
    return;
  }
  const GoUnits units = write_units(run, of);
  if (units.empty()) text_ += fmt::format("# {} has no samples\n", name);
  write_samples(name, of, units);
  write_listed_values(name, of, units);
}

void GoWriter::write_samples(const std::string& name, const v1::Case& of, const GoUnits& units) {
  for (const v1::Sample& sample : of.samples()) {
    std::string values;
    for (const auto& [metric, unit] : units) {
      const auto found = sample.values().find(metric);
      if (found != sample.values().end()) append_value(found->second, unit, values);
    }
    if (sample.has_set_aside() || values.empty()) continue;
    text_ += fmt::format("{}\t{}{}\n", name, std::max(sample.calls(), 1U), values);
  }
}

/// Writes a case that keeps its values in its metrics instead of in samples, and so has no
/// iteration counts.
void GoWriter::write_listed_values(const std::string& name, const v1::Case& of,
                                   const GoUnits& units) {
  std::vector<std::pair<const v1::Metric*, const std::string*>> unfinished;
  for (const auto& [metric, unit] : units) unfinished.emplace_back(&metric_of(of, metric), &unit);
  for (int at = 0;; ++at) {
    std::erase_if(unfinished, [&](const auto& each) { return at >= each.first->values_size(); });
    if (unfinished.empty()) return;
    text_.append(name).append("\t1");
    for (const auto& [metric, unit] : unfinished) append_value(metric->values(at), *unit, text_);
    text_ += '\n';
  }
}

}  // namespace

std::unique_ptr<RunWriter> make_go_writer() { return std::make_unique<GoWriter>(); }

}  // namespace counters::exchange
