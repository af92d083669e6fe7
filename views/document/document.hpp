// What is shown to people, apart from how: lines of prose and grids of cells.
#pragma once

#include <string>
#include <variant>
#include <vector>

namespace counters::views {

inline constexpr std::size_t kPageColumns = 100;

struct Column {
  enum Layout {
    kLeft,
    kRight,
    kWrapped,  ///< Prose that takes the room that is left. Only for the last column.
  };
  std::string heading;
  Layout layout = kLeft;
};

struct Grid {
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;
};

/// For the reader to copy, so it is never wrapped.
struct CommandLine {
  std::string text;
};

/// A string is a paragraph; an empty one leaves a blank line.
using Block = std::variant<std::string, Grid, CommandLine>;
using Document = std::vector<Block>;

/// The first column always stays.
Grid without_empty_columns(Grid grid);

/// Within kPageColumns, unless one word is wider. Columns that do not fit follow below, beside the
/// first one again.
std::string to_text(const Document& document);
std::string to_markdown(const Document& document);
/// Quoted as in RFC 4180. Text that a spreadsheet would take for a formula gets a leading
/// apostrophe; right- aligned columns hold numbers and are left as they are.
std::string to_csv(const Grid& grid);

}  // namespace counters::views
