#include "libcounters/events/pmu.hpp"

#include <algorithm>
#include <charconv>

#include "counters/error.hpp"
#include "libcounters/events/text.hpp"

namespace counters::detail {
namespace {

constexpr std::array<std::string_view, 3> kFields = {"config", "config1", "config2"};

[[noreturn]] void refuse(const Pmu& pmu, const std::string& problem) {
  throw Error(ErrorCode::kUnknownEvent, "PMU " + pmu.name + ": " + problem);
}

[[noreturn]] void refuse_term(const Pmu& pmu, std::string_view term) {
  std::vector<std::string> choices = list_directory(pmu.directory / "format");
  std::string terms;
  for (const std::string& choice : choices) terms += choice + ", ";
  for (std::string& alias : pmu.aliases()) choices.push_back(std::move(alias));
  const std::string near = nearest(term, choices);
  refuse(pmu, "no event or term '" + std::string(term) + "'; " +
                  (near.empty() ? "the terms are " + terms + "config" : "nearest: " + near));
}

struct Term {
  std::string key, value;
};

Term parse_term(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return {std::string(text), "1"};
  return {std::string(trim(text.substr(0, equals))), std::string(trim(text.substr(equals + 1)))};
}

/// Replaces each alias in `terms` by the terms that sysfs defines it as, and records the alias's
/// unit and scale in `event`.
std::vector<Term> expand_aliases(const Pmu& pmu, std::string_view terms, PmuEvent& event) {
  std::vector<Term> expanded;
  for (const std::string_view text : split(terms, ',')) {
    const auto alias = pmu.has_term(text) ? std::nullopt : pmu.find_alias(text);
    if (!alias) {
      expanded.push_back(parse_term(text));
      continue;
    }
    const std::string file = pmu.directory / "events" / *alias;
    const std::string definition = read_line(file).value_or("");
    if (definition.empty()) refuse(pmu, "cannot read the definition of " + *alias);
    for (const std::string_view part : split(definition, ',')) expanded.push_back(parse_term(part));
    event.unit = read_line(file + ".unit").value_or("");
    if (const auto scale = read_line(file + ".scale")) {
      std::from_chars(scale->data(), scale->data() + scale->size(), event.scale);
    }
  }
  return expanded;
}

}  // namespace

bool Pmu::covers(int cpu) const {
  return cpus.empty() || std::find(cpus.begin(), cpus.end(), cpu) != cpus.end();
}

bool Pmu::has_term(std::string_view term) const {
  const std::vector<std::string> terms = list_directory(directory / "format");
  return std::find(terms.begin(), terms.end(), term) != terms.end();
}

std::vector<std::string> Pmu::aliases() const {
  std::vector<std::string> names = list_directory(directory / "events");
  // Files such as NAME.unit and NAME.scale describe an event.
  std::erase_if(names, [](const std::string& file) { return file.find('.') != std::string::npos; });
  return names;
}

std::optional<std::string> Pmu::find_alias(std::string_view alias) const {
  for (const std::string& own : aliases()) {
    if (equal_ignoring_case(own, alias)) return own;
  }
  return std::nullopt;
}

std::vector<Pmu> read_pmus(const std::filesystem::path& root) {
  const std::filesystem::path devices = root / "sys/bus/event_source/devices";
  std::vector<Pmu> pmus;
  for (const std::string& name : list_directory(devices)) {
    const auto type = parse_number(read_line(devices / name / "type").value_or(""));
    if (!type) continue;
    // A core PMU lists its cores in `cpus`, except for `cpu` on non-hybrid x86. Other PMUs have
    // `cpumask` instead.
    const auto cpus = read_line(devices / name / "cpus");
    if (cpus && cpus->empty()) continue;
    pmus.push_back({.name = name,
                    .directory = devices / name,
                    .type = static_cast<std::uint32_t>(*type),
                    .is_core = name == "cpu" || cpus.has_value(),
                    .cpus = parse_ranges(cpus.value_or(""))});
  }
  return pmus;
}

void set_term(const Pmu& pmu, std::string_view term, std::uint64_t value, Encoding& encoding) {
  std::string format = std::string(term) + ":0-63";
  if (std::find(kFields.begin(), kFields.end(), term) == kFields.end()) {
    if (!pmu.has_term(term)) refuse_term(pmu, term);
    format = read_line(pmu.directory / "format" / term).value_or("");
  }
  const std::size_t colon = format.find(':');
  const auto* field = std::find(kFields.begin(), kFields.end(), format.substr(0, colon));
  const std::vector<int> bits = parse_ranges(format.substr(colon + 1));
  if (field == kFields.end() || bits.empty() || *std::max_element(bits.begin(), bits.end()) > 63) {
    refuse(pmu, "term '" + std::string(term) + "' has the unsupported format '" + format + "'");
  }
  std::uint64_t& config = encoding.config[field - kFields.begin()];
  for (const int bit : bits) {
    config = (config & ~(std::uint64_t{1} << bit)) | ((value & 1) << bit);
    value >>= 1;
  }
  if (value != 0) {
    refuse(pmu, "the value of '" + std::string(term) + "' does not fit in its " +
                    std::to_string(bits.size()) + " bits");
  }
}

PmuEvent encode_terms(const Pmu& pmu, std::string_view terms) {
  PmuEvent event{.encoding = {.type = pmu.type}};
  const std::vector<Term> expanded = expand_aliases(pmu, terms, event);
  if (expanded.empty()) refuse(pmu, "no event between the slashes");
  for (auto term = expanded.begin(); term != expanded.end(); ++term) {
    const auto same_key = [&](const Term& other) { return other.key == term->key; };
    if (std::any_of(term + 1, expanded.end(), same_key)) continue;  // The last one wins.
    if (term->key == "name") {
      event.label = term->value;
      continue;
    }
    const bool is_raw_code = term->key.starts_with('r') && !pmu.has_term(term->key);
    if (const auto code = is_raw_code ? parse_number(term->key.substr(1), 16) : std::nullopt) {
      set_term(pmu, "config", *code, event.encoding);
      continue;
    }
    const auto value = parse_number(term->value);
    if (!value) refuse(pmu, "term '" + term->key + "' needs a number, not '" + term->value + "'");
    set_term(pmu, term->key, *value, event.encoding);
  }
  return event;
}

}  // namespace counters::detail
