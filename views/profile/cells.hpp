// The cells that all tables of a profile share.
#pragma once

#include "counters/v1/profile.pb.h"
#include "views/document/document.hpp"

namespace counters::views {

using ProfileRow = v1::Profile::Function;

/// Shortens `name` to fit in `room`, dropping the least informative parts first: a template
/// function's parameter list, then namespaces, then the last template arguments.
std::string abbreviated(std::string name, std::size_t room);
/// Abbreviates the cells of column `names` to the width that the other columns leave on the page,
/// and drops the empty columns.
Grid fitted(Grid grid, std::size_t names = 0);

std::string share_text(double share);
std::string counted(std::uint64_t count, const char* one, const char* many);

class ProfileCells {
 public:
  /// `of` must outlive this.
  explicit ProfileCells(const v1::Profile& of)
      : profile(of), is_exact(of.source() == v1::SIMULATED), is_pair(of.sides_size() == 2) {}

  static std::string label(int side) { return side == 0 ? "base" : "new"; }
  /// ` of base`, or nothing with a single side.
  std::string of_side(int side) const { return is_pair ? " of " + label(side) : ""; }
  std::string heading() const { return is_exact ? profile.metric() : "time"; }
  std::string amount(double value) const;
  /// With the sign of its source.
  std::string marked(double value) const;
  std::string signed_amount(double change) const;

  /// Appends the columns for a cost with its error and share, or for two with their difference.
  void add_columns(Grid& grid) const;
  /// Appends the cells for those columns.
  void add_cells(const ProfileRow& row, std::vector<std::string>& cells) const;

  const v1::Profile& profile;
  const bool is_exact, is_pair;
};

}  // namespace counters::views
