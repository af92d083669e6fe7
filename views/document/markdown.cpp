#include "base/text.hpp"
#include "views/document/document.hpp"

namespace counters::views {
namespace {

/// Also keeps a label from mentioning people or issues in a pull request.
std::string markdown_text(const std::string& text) {
  constexpr std::string_view kMarkup = "\\`*_[]<>|~&!$";
  std::string escaped;
  for (const char c : printable(text)) {
    if (kMarkup.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c == '#' ? "\\#" : std::string(1, c);
    if (c == '@' || c == '#') escaped += "&#8203;";
  }
  return escaped;
}

std::string markdown_table(const Grid& grid) {
  std::string headings = "|";
  std::string rule = "|";
  for (const Column& column : grid.columns) {
    headings += ' ' + markdown_text(column.heading) + " |";
    rule += column.layout == Column::kRight ? "---:|" : "---|";
  }
  std::string table = headings + '\n' + rule + '\n';
  for (const std::vector<std::string>& row : grid.rows) {
    table += '|';
    for (const std::string& cell : row) table += ' ' + markdown_text(cell) + " |";
    table += '\n';
  }
  return table;
}

}  // namespace

std::string to_markdown(const Document& document) {
  std::string markdown;
  for (const Block& block : document) {
    const auto* paragraph = std::get_if<std::string>(&block);
    if (paragraph != nullptr && paragraph->empty()) continue;
    if (!markdown.empty()) markdown += '\n';
    if (const auto* command = std::get_if<CommandLine>(&block)) {
      markdown += "    " + printable(command->text) + '\n';
      continue;
    }
    markdown += paragraph != nullptr ? markdown_text(*paragraph) + '\n'
                                     : markdown_table(std::get<Grid>(block));
  }
  return markdown;
}

}  // namespace counters::views
