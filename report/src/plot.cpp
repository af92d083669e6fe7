#include "plot.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/numbers.hpp"

namespace counters::report {

Json number_or_null(bool is_present, double value) { return is_present ? Json(value) : Json(); }

std::string axis_title(const std::string& metric, v1::Source source) {
  if (source == v1::ESTIMATED) return metric + " (estimated)";
  if (source == v1::TRACED) return metric + " (traced)";
  if (source == v1::SIMULATED) return metric + " (simulated)";
  if (source == v1::SCALED) return metric + " (scaled)";
  return metric;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", formats::grouped(static_cast<double>(count)), noun,
                     count == 1 ? "" : "s");
}

std::vector<std::size_t> even_indices(std::size_t count, std::size_t most) {
  std::vector<std::size_t> indices(std::min(count, most));
  for (std::size_t at = 1; at < indices.size(); ++at) {
    indices[at] = at * (count - 1) / (indices.size() - 1);
  }
  return indices;
}

std::vector<std::size_t> envelope_indices(std::span<const double> values, std::size_t most) {
  if (values.size() <= most) return even_indices(values.size(), most);
  std::vector<std::size_t> indices;
  const std::size_t stretches = most / 2;
  for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
    const double* const start = values.data();
    const auto [lowest, highest] =
        std::minmax_element(start + stretch * values.size() / stretches,
                            start + (stretch + 1) * values.size() / stretches);
    indices.push_back(std::min(lowest, highest) - start);
    if (lowest != highest) indices.push_back(std::max(lowest, highest) - start);
  }
  return indices;
}

}  // namespace counters::report
