// A plot as words and data. The scripts in assets/ draw it.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::report {

using Json = nlohmann::json;

struct Plot {
  std::string title;
  std::string caption;      ///< What was left out, and other facts that the picture lacks.
  std::string alternative;  ///< Alt text, for readers who cannot see the plot.
  Json data;                ///< Its `kind` selects the function that draws it.

  void add_to_caption(const std::string& sentence);
};

struct PlotSection {
  std::string heading;
  std::string introduction;  ///< How to read the plots.
  std::vector<Plot> plots;
  bool are_small = false;  ///< Two fit side by side.
};

/// Null for a missing value, which is drawn as a gap.
Json number_or_null(bool is_present, double value);
Json number_or_null(std::optional<double> value);

/// The metric's name, plus its source if it was not measured directly: `cycles (estimated)`.
std::string axis_title(const std::string& metric, v1::Source source);

/// `1 sample`, `2,000 samples`.
std::string counted(std::size_t count, std::string_view noun);

/// When `total` samples are thinned to `most` marks, how many marks a subset of `count` samples
/// gets. The number is proportional, so that a rare kind of sample does not look common, but has a
/// minimum, so that the kind still shows.
std::size_t share_of_marks(std::size_t count, std::size_t total, std::size_t most);

/// At most `most` evenly spaced indices below `count`, with the first and the last.
std::vector<std::size_t> even_indices(std::size_t count, std::size_t most);

/// Thins a series to at most `most` indices, in order. Of each stretch it keeps the lowest and the
/// highest value, and also the first and the last, which stand for the typical values.
std::vector<std::size_t> envelope_indices(std::span<const double> values, std::size_t most);

}  // namespace counters::report
