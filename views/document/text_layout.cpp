#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "base/text.hpp"
#include "views/document/document.hpp"

namespace counters::views {
namespace {

constexpr std::size_t kGap = 2;
constexpr std::size_t kNarrowestProse = 30;

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

/// Lines after the first start at `indent`, as the first is taken to.
std::string wrap(const std::string& text, std::size_t indent) {
  if (indent + width_of(text) <= kPageColumns) return text;
  std::istringstream words(text);
  std::string wrapped;
  std::size_t column = indent;
  for (std::string word; words >> word; column += width_of(word)) {
    if (column > indent && column + 1 + width_of(word) > kPageColumns) {
      wrapped += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (column > indent) {
      wrapped += ' ';
      ++column;
    }
    wrapped += word;
  }
  return wrapped;
}

class GridLayout {
 public:
  explicit GridLayout(const Grid& grid) : columns_(grid.columns), widths_(columns_.size()) {
    std::vector<std::string>& headings = lines_.emplace_back();
    for (const Column& column : columns_) headings.push_back(column.heading);
    lines_.insert(lines_.end(), grid.rows.begin(), grid.rows.end());
    for (std::vector<std::string>& line : lines_) {
      for (std::size_t index = 0; index < columns_.size(); ++index) {
        line[index] = printable(line[index]);
        std::size_t width = width_of(line[index]);
        if (columns_[index].layout == Column::kWrapped) width = std::min(width, kNarrowestProse);
        widths_[index] = std::max(widths_[index], width);
      }
    }
  }

  std::string text() const {
    if (width(1, columns_.size(), 1) <= kPageColumns) return part(1, columns_.size());
    std::string parts;
    for (std::size_t first = 1, last = 2; first < columns_.size(); first = last++) {
      while (last < columns_.size() && width(first, last + 1, kGap) <= kPageColumns) ++last;
      parts += (first > 1 ? "\n" : "") + part(first, last);
    }
    return parts;
  }

 private:
  std::size_t width(std::size_t first, std::size_t last, std::size_t gap) const {
    std::size_t total = widths_.front();
    for (std::size_t index = first; index < last; ++index) total += gap + widths_[index];
    return total;
  }

  /// The first column, and those from `first` to before `last`. Gaps narrow from the left to fit.
  std::string part(std::size_t first, std::size_t last) const {
    const std::size_t excess = std::max(width(first, last, kGap), kPageColumns) - kPageColumns;
    std::string text;
    for (const std::vector<std::string>& cells : lines_) {
      std::string line = padded(cells, 0);
      for (std::size_t index = first; index < last; ++index) {
        line.append(index - first < excess ? 1 : kGap, ' ');
        line += columns_[index].layout == Column::kWrapped ? wrap(cells[index], width_of(line))
                                                           : padded(cells, index);
      }
      text += boost::trim_right_copy(line) + '\n';
    }
    return text;
  }

  std::string padded(const std::vector<std::string>& cells, std::size_t index) const {
    const std::string padding(widths_[index] - width_of(cells[index]), ' ');
    return columns_[index].layout == Column::kRight ? padding + cells[index]
                                                    : cells[index] + padding;
  }

  const std::vector<Column>& columns_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> lines_;
};

}  // namespace

Grid without_empty_columns(Grid grid) {
  for (auto column = std::ssize(grid.columns) - 1; column > 0; --column) {
    if (std::ranges::any_of(grid.rows, [&](const auto& row) { return !row[column].empty(); }))
      continue;
    grid.columns.erase(grid.columns.begin() + column);
    for (std::vector<std::string>& row : grid.rows) row.erase(row.begin() + column);
  }
  return grid;
}

std::string to_text(const Document& document) {
  std::string text;
  for (const Block& block : document) {
    if (const auto* grid = std::get_if<Grid>(&block)) {
      text += GridLayout(*grid).text();
    } else if (const auto* command = std::get_if<CommandLine>(&block)) {
      text += "  " + printable(command->text) + '\n';
    } else {
      text += wrap(printable(std::get<std::string>(block)), 0) + '\n';
    }
  }
  return text;
}

}  // namespace counters::views
