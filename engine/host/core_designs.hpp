// Which designs of core a processor has, as far as top-down formulas differ between them.
#pragma once

#include "engine/host/system_files.hpp"

namespace counters::engine {

struct CoreDesign {
  std::string_view name;  ///< Such as `zen4`.
  std::string_view pmu;   ///< Empty unless the processor has two designs.
};

/// Empty if the processor is not known.
std::vector<CoreDesign> read_core_designs(const Path& root);

}  // namespace counters::engine
