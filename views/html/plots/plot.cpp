#include "views/html/plots/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "views/document/numbers.hpp"

namespace counters::report {

void Plot::add_to_caption(const std::string& sentence) {
  caption += (caption.empty() || sentence.empty() ? "" : " ") + sentence;
}

Json number_or_null(bool is_present, double value) { return is_present ? Json(value) : Json(); }

Json number_or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

std::string axis_title(const std::string& metric, v1::Source source) {
  if (source == v1::ESTIMATED) return metric + " (estimated)";
  if (source == v1::TRACED) return metric + " (traced)";
  if (source == v1::SIMULATED) return metric + " (simulated)";
  if (source == v1::SCALED) return metric + " (scaled)";
  return metric;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", views::grouped(static_cast<double>(count)), noun,
                     count == 1 ? "" : "s");
}

std::size_t share_of_marks(std::size_t count, std::size_t total, std::size_t most) {
  constexpr std::size_t kFewest = 20;
  return total <= most ? count : std::max(kFewest, most * count / total);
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
  const std::size_t stretches = most / 4;
  const double* const start = values.data();
  for (std::size_t stretch = 0; stretch < stretches; ++stretch) {
    const double* const first = start + stretch * values.size() / stretches;
    const double* const end = start + (stretch + 1) * values.size() / stretches;
    const auto [lowest, highest] = std::minmax_element(first, end);
    for (const double* each : std::set{first, lowest, highest, end - 1})
      indices.push_back(each - start);
  }
  return indices;
}

}  // namespace counters::report
