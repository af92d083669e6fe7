#include "views/html/page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "views/html/assets.hpp"

namespace counters::report {
namespace {

using Blocks = std::span<const views::Block>;

constexpr std::size_t kMostUnscrolledRows = 40;

// The generator tag comes early, because counterctl looks for it before overwriting a file.
constexpr char kHead[] = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="counterctl">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:;
  script-src 'unsafe-inline'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
)";

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      escaped += c;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    }
  }
  return escaped;
}

/// An element that holds the escaped `text`, or an empty string if `text` is empty.
std::string text_element(std::string_view tag, std::string_view text, std::string_view style = "") {
  if (text.empty()) return "";
  return fmt::format("<{0}{1}{2}>{3}</{0}>\n", tag, style.empty() ? "" : " class=", style,
                     html_text(text));
}

void make_printable(Json& data) {
  if (data.is_string()) data = printable(data.get_ref<const std::string&>());
  if (!data.is_structured()) return;
  for (Json& part : data) make_printable(part);
}

/// JSON that is safe inside a script element. Only a `<` can end the element or change how it is
/// parsed, and JSON has `<` only in strings, where it can be escaped.
std::string script_json(Json data) {
  make_printable(data);
  std::string escaped;
  for (const char c : data.dump()) escaped += c == '<' ? "\\u003c" : std::string_view(&c, 1);
  return escaped;
}

std::string table_cell(std::string_view tag, const views::Column& column, std::string_view text) {
  const char* style = "";
  if (column.layout == views::Column::kRight) style = " class=number";
  if (column.layout == views::Column::kWrapped) style = " class=prose";
  return fmt::format("<{0}{1}>{2}</{0}>", tag, style, html_text(text));
}

/// The columns that give a row's change and its verdict.
std::vector<std::size_t> answer_columns(const views::Grid& grid) {
  std::vector<std::size_t> found;
  for (std::size_t at = 1; at < grid.columns.size(); ++at) {
    const std::string& heading = grid.columns[at].heading;
    if (heading == "change" || heading == "verdict") found.push_back(at);
  }
  return found;
}

/// The row's first cell. It repeats the change and the verdict for narrow screens, on which those
/// columns are scrolled out of sight at first.
std::string name_cell(const std::vector<std::string>& row, std::span<const std::size_t> answers) {
  std::string answer;
  for (const std::size_t at : answers) {
    if (at < row.size() && !row[at].empty()) answer += (answer.empty() ? "" : " ") + row[at];
  }
  return fmt::format("<td><div class=name>{}</div>{}</td>", html_text(row.front()),
                     text_element("div", answer, "answer"));
}

std::string table_html(const views::Grid& grid) {
  std::string html = fmt::format("<div class=\"table{}\" tabindex=0><table>\n<thead><tr>",
                                 grid.rows.size() > kMostUnscrolledRows ? " long" : "");
  for (const views::Column& column : grid.columns) {
    html += table_cell("th", column, column.heading);
  }
  html += "</tr></thead>\n<tbody>\n";
  const std::vector<std::size_t> answers = answer_columns(grid);
  for (const std::vector<std::string>& row : grid.rows) {
    html += "<tr>";
    for (std::size_t at = 0; at < std::min(row.size(), grid.columns.size()); ++at) {
      html += at == 0 ? name_cell(row, answers) : table_cell("td", grid.columns[at], row[at]);
    }
    html += "</tr>\n";
  }
  html += "</tbody></table></div>\n";
  return html;
}

bool is_table(const views::Block& block) { return std::holds_alternative<views::Grid>(block); }

bool is_blank_line(const views::Block& block) {
  return !is_table(block) && std::get<std::string>(block).empty();
}

/// Blank lines separate parts. In a part that has a table, an opening line of text is the heading.
std::string blocks_html(Blocks blocks) {
  std::string html;
  while (!blocks.empty()) {
    const Blocks part(blocks.begin(), std::ranges::find_if(blocks, is_blank_line));
    blocks = blocks.subspan(std::min(part.size() + 1, blocks.size()));
    if (part.empty()) continue;
    html += "<div class=part>\n";
    for (const views::Block& block : part) {
      const bool is_heading = &block == part.data() && std::ranges::any_of(part, is_table);
      html += is_table(block) ? table_html(std::get<views::Grid>(block))
                              : text_element(is_heading ? "h3" : "p", std::get<std::string>(block));
    }
    html += "</div>\n";
  }
  return html;
}

std::string section_html(const PlotSection& section) {
  if (section.plots.empty()) return "";
  std::string html =
      "<section>\n" + text_element("h2", section.heading) + text_element("p", section.introduction);
  const bool has_columns = section.are_small && section.plots.size() > 1;
  html += has_columns ? "<div class=\"plots small\">\n" : "<div class=plots>\n";
  for (const Plot& plot : section.plots) {
    html += fmt::format(
        "<figure>\n{0}<div class=plot><canvas role=img aria-label=\"{1}\">{1}</canvas></div>\n"
        "<script type=\"application/json\">{2}</script>\n{3}</figure>\n",
        text_element("h3", plot.title), html_text(plot.alternative), script_json(plot.data),
        text_element("figcaption", plot.caption));
  }
  return html + "</div>\n</section>\n";
}

std::string flame_html(const Plot& flame) {
  return fmt::format(R"(<section id=flame>
{0}{1}<div class=controls>
<input id=search type=search placeholder="Search functions" aria-label="Search functions">
<select id=direction aria-label=Direction><option value=first>Callers first<option value=last>Callers last</select>
<button id=reset type=button>Zoom out</button>
<output id=matches></output>
</div>
<p id=details aria-live=polite></p>
<canvas tabindex=0 role=img aria-label="{2}">{2}</canvas>
<script type="application/json">{3}</script>
</section>
)",
                     text_element("h2", flame.title), text_element("p", flame.caption),
                     html_text(flame.alternative), script_json(flame.data));
}

/// The paragraphs before the first blank line, unless they belong to a table.
Blocks opening_lines(Blocks blocks) {
  const Blocks opening(blocks.begin(), std::ranges::find_if(blocks, is_blank_line));
  return std::ranges::any_of(opening, is_table) ? Blocks() : opening;
}

std::string header_html(const Page& page, Blocks opening) {
  std::string html = "<header>\n<p class=kind>" + html_text(page.kind);
  if (page.verdict != v1::VERDICT_UNSPECIFIED) {
    html += fmt::format(" <strong class=\"verdict {0}\">{0}</strong>",
                        html_text(v1::Verdict_Name(page.verdict)));
  }
  return html + "</p>\n" + text_element("h1", page.title) +
         text_element("p", page.conclusion, "conclusion") + text_element("p", page.gate, "gate") +
         blocks_html(opening) + "</header>\n";
}

}  // namespace

std::string to_html(const Page& page) {
  const Blocks opening = opening_lines(page.figures);
  const std::string figures = blocks_html(Blocks(page.figures).subspan(opening.size()));
  std::string html = kHead + text_element("title", page.kind + ": " + page.title);
  html += fmt::format("<style>\n{}</style>\n</head>\n<body>\n", &counters_report_style[0]);
  html += header_html(page, opening) + "<main>\n";
  if (!page.troubles.empty())
    html += "<aside tabindex=0>\n" + blocks_html(page.troubles) + "</aside>\n";
  html += "<noscript><p>The plots need JavaScript. The tables do not.</p></noscript>\n";
  html += page.flame ? flame_html(*page.flame) : section_html(page.overview);
  if (!figures.empty())
    html += "<section id=figures>\n<h2>Figures</h2>\n" + figures + "</section>\n";
  for (const PlotSection& section : page.details) html += section_html(section);
  html += fmt::format("</main>\n<footer>Written by counterctl " COUNTERS_VERSION "{}.</footer>\n",
                      page.flame ? "" : ", and drawn with Chart.js");
  if (!page.flame) html += fmt::format("<script>\n{}</script>\n", &counters_report_chart_js[0]);
  return html +
         fmt::format("<script>\n{}</script>\n</body>\n</html>\n",
                     page.flame ? &counters_report_flame_script[0] : &counters_report_script[0]);
}

}  // namespace counters::report
