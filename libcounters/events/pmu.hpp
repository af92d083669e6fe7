// The PMUs that the kernel describes in sysfs, and their `term=value` event syntax.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace counters::detail {

/// What selects an event in perf_event_attr.
struct Encoding {
  std::uint32_t type = 0;
  std::array<std::uint64_t, 3> config{};  ///< config, config1 and config2.
};

struct Pmu {
  std::string name;
  std::filesystem::path directory;
  std::uint32_t type = 0;
  bool is_core = false;
  std::vector<int> cpus;  ///< The cores that have this PMU; empty if all do.

  bool covers(int cpu) const;
  bool has_term(std::string_view term) const;
  /// The names of the events that the driver publishes.
  std::vector<std::string> aliases() const;
  /// The driver's own spelling of `alias`, if it has that event.
  std::optional<std::string> find_alias(std::string_view alias) const;
};

std::vector<Pmu> read_pmus(const std::filesystem::path& root);

struct PmuEvent {
  Encoding encoding;
  std::string label;  ///< From perf's `name=` term.
  std::string unit;
  double scale = 1;
};

/// Encodes what stands between the slashes of `pmu/terms/`. Throws Error for a term that the PMU
/// does not have and for a value that does not fit.
PmuEvent encode_terms(const Pmu& pmu, std::string_view terms);

/// Sets one of the PMU's format terms. Throws as encode_terms() does.
void set_term(const Pmu& pmu, std::string_view term, std::uint64_t value, Encoding& encoding);

}  // namespace counters::detail
