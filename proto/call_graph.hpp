// A profile's call stacks, as the files of `explain -o` need them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace counters {

struct CallGraph {
  struct Frame {
    std::string name, module, file;
    bool is_inlined = false;  ///< Wherever it occurs.
  };
  struct Stack {
    std::vector<std::uint32_t> frames;  ///< Indices into `frames`, outermost first.
    std::vector<std::uint32_t> lines;   ///< For each frame; 0 if unknown.
    std::vector<double> values;         ///< For each side, per execution.
  };
  /// A path with enough samples for its difference between two sides to have an error. The
  /// difference of any other path is noise.
  struct Path {
    int parent = -1;  ///< The index of the path without its last frame; -1 if that is empty.
    std::uint32_t frame = 0;
    double error = 0;
  };

  std::vector<Frame> frames;
  std::vector<Stack> stacks;  ///< Sorted by their frames. Some differ only in their lines.
  std::vector<Path> callers_first, callers_last;
};

}  // namespace counters
