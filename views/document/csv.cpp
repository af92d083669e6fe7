#include <boost/algorithm/string/replace.hpp>

#include "base/text.hpp"
#include "views/document/document.hpp"

namespace counters::views {
namespace {

std::string csv_cell(const std::string& cell, bool is_number) {
  std::string text = printable(cell);
  const std::size_t first = text.find_first_not_of(' ');
  if (!is_number && first != std::string::npos && text.find_first_of("=+-@") == first) {
    text.insert(0, "'");
  }
  // Where spreadsheets split at semicolons, one would start a new cell.
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

}  // namespace

std::string to_csv(const Grid& grid) {
  std::string csv;
  const auto add = [&](std::size_t index, const std::string& cell) {
    csv += csv_cell(cell, grid.columns[index].layout == Column::kRight);
    csv += index + 1 < grid.columns.size() ? ',' : '\n';
  };
  for (std::size_t index = 0; index < grid.columns.size(); ++index) {
    add(index, grid.columns[index].heading);
  }
  for (const std::vector<std::string>& row : grid.rows) {
    for (std::size_t index = 0; index < row.size(); ++index) add(index, row[index]);
  }
  return csv;
}

}  // namespace counters::views
