// The parts of a profile that follow its table of functions. Each adds nothing if the profile has
// nothing for it.
#pragma once

#include "views/profile/cells.hpp"

namespace counters::views {

void add_changed_path(const ProfileCells& cells, Document& document);
void add_callers(const ProfileCells& cells, Document& document);
/// Of the side `index`. Unless `has_all`, only where much of the time is spent waiting, and only
/// the first few.
void add_threads(const ProfileCells& cells, int index, bool has_all, Document& document);

void add_lines(const ProfileCells& cells, Document& document);
void add_assembly(const ProfileCells& cells, int side, Document& document);

}  // namespace counters::views
