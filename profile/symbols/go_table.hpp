// Reads the table of functions that Go's runtime keeps for itself. It is there even in a stripped
// program, such as `go run` and `go test` build.
#pragma once

#include "profile/symbols/symbols.hpp"

namespace counters::profile {

/// `table` is the section .gopclntab, which the symbols' texts point into. Empty for a table that
/// is damaged, or from before Go 1.18.
std::vector<Symbol> read_go_table(std::string_view table, std::uint64_t text_start);

}  // namespace counters::profile
