// Source lines and machine instructions.
#include <fmt/format.h>

#include "base/text.hpp"
#include "views/profile/parts.hpp"

namespace counters::views {
namespace {

std::string mix_text(const v1::Profile::Loop::Mix& mix) {
  std::string vectors = fmt::format("{} vector", mix.vector_instructions());
  if (mix.has_vector_bits()) vectors += fmt::format(" (up to {} bits)", mix.vector_bits());
  return fmt::format(
      "{}: {}, {}, {}, {}, {}", counted(mix.instructions(), "instruction", "instructions"), vectors,
      counted(mix.stack_loads(), "stack load", "stack loads"),
      counted(mix.stack_stores(), "stack store", "stack stores"),
      counted(mix.branches(), "branch", "branches"), counted(mix.calls(), "call", "calls"));
}

void add_loop(const ProfileCells& cells, int index, Document& document) {
  const v1::Profile::Side& side = cells.profile.sides(index);
  const std::string of = cells.of_side(index);
  if (side.has_no_loop())
    document.insert(document.end(), {"", fmt::format("No loop{}: {}", of, side.no_loop())});
  if (!side.has_loop()) return;
  const v1::Profile::Loop& loop = side.loop();
  Grid grid{{{"address"}, {cells.heading(), Column::kRight}, {"instruction"}}};
  for (const v1::Profile::Loop::Line& line : loop.lines()) {
    grid.rows.push_back({fmt::format("{:x}", line.address()),
                         line.has_value() ? cells.marked(line.value()) : "-", line.text()});
  }
  document.insert(document.end(),
                  {"",
                   fmt::format("Hottest loop{}, in {}: {}, {} of the total", of,
                               abbreviated(loop.function(), 70), cells.marked(loop.value()),
                               share_text(loop.share())),
                   mix_text(loop.mix()), fitted(std::move(grid), 2)});
  if (static_cast<std::uint32_t>(loop.lines_size()) < loop.mix().instructions())
    document.emplace_back(fmt::format(
        "Only the loop's costliest {} consecutive instructions are shown.", loop.lines_size()));
}

}  // namespace

void add_lines(const ProfileCells& cells, Document& document) {
  if (cells.profile.lines().empty()) return;
  Grid grid{{{"line"}, {"function"}}};
  cells.add_columns(grid);
  for (const ProfileRow& line : cells.profile.lines()) {
    const std::string file = line.file().substr(line.file().rfind('/') + 1);
    grid.rows.push_back({fmt::format("{}:{}", shortened(file, 24), line.line()), line.name()});
    cells.add_cells(line, grid.rows.back());
  }
  document.insert(document.end(), {"", "Source lines", fitted(std::move(grid), 1)});
}

void add_assembly(const ProfileCells& cells, int side, Document& document) {
  add_loop(cells, side, document);
  Grid grid{{{"address"}, {cells.heading(), Column::kRight}, {"instruction"}, {"function"}}};
  for (const v1::Profile::Loop::Line& line : cells.profile.sides(side).instructions()) {
    grid.rows.push_back({fmt::format("{:x}", line.address()), cells.marked(line.value()),
                         shortened(line.text(), 44), line.function()});
  }
  if (grid.rows.empty()) return;
  document.insert(document.end(),
                  {"", fmt::format("Instructions{} with the most samples", cells.of_side(side)),
                   fitted(std::move(grid), 3)});
}

}  // namespace counters::views
