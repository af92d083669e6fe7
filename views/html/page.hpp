// The only place where text becomes HTML, and so where all of it is escaped.
#pragma once

#include <string>
#include <vector>

#include "views/document/document.hpp"
#include "views/html/plots/plot.hpp"

namespace counters::report {

struct Page {
  std::string kind;  ///< Run, Comparison, History or Profile.
  std::string title;
  v1::Verdict verdict = v1::VERDICT_UNSPECIFIED;
  std::string conclusion;  ///< One sentence, right under the title.
  std::string gate;
  views::Document troubles;
  std::optional<Plot> flame;         ///< A page with a flame graph has no other plots.
  PlotSection overview;              ///< Above `figures`.
  views::Document figures;           ///< Its opening lines go under the conclusion.
  std::vector<PlotSection> details;  ///< Below `figures`.
};

std::string to_html(const Page& page);

}  // namespace counters::report
