#include <algorithm>
#include <cmath>

#include "views/html/plots/plots.hpp"
#include "views/stacks/stack_files.hpp"

namespace counters::report {
namespace {

Json paths_json(const std::vector<CallGraph::Path>& paths) {
  Json list = Json::array();
  for (const CallGraph::Path& path : paths)
    list.push_back({path.parent, path.frame, std::llround(path.error)});
  return list;
}

}  // namespace

// Each stack is the number of frames that it shares with the one before, followed by its others.
Plot flame_plot(const v1::Profile& profile, const CallGraph& graph) {
  Json frames = Json::array(), stacks = Json::array();
  for (const CallGraph::Frame& frame : graph.frames)
    frames.push_back({frame.name, frame.module, frame.is_inlined});
  std::vector<std::vector<std::int64_t>> values(profile.sides_size());
  std::vector<std::uint32_t> before;
  for (const CallGraph::Stack& stack : views::stacks_without_lines(graph)) {
    const auto own = std::ranges::mismatch(stack.frames, before).in1;
    Json& packed = stacks.emplace_back(Json::array({own - stack.frames.begin()}));
    std::for_each(own, stack.frames.end(), [&](std::uint32_t frame) { packed.push_back(frame); });
    for (std::size_t side = 0; side < values.size(); ++side)
      values[side].push_back(std::llround(stack.values[side]));
    before = stack.frames;
  }
  const bool is_exact = profile.source() == v1::SIMULATED;
  const std::string colours = profile.sides_size() == 1
                                  ? "Blue is time off the CPU."
                                  : "Widths are the mean of both sides. Orange costs more in the "
                                    "new side, blue less, and grey is within its error.";
  return {.title = "Flame graph",
          .caption = "A bar is as wide as its function's cost, with all that it calls. " + colours +
                     " Choose a bar to zoom in, or use the arrow keys.",
          .alternative = "A flame graph. The table below has the largest costs.",
          .data = {{"unit", profile.unit()},
                   {"isExact", is_exact},
                   {"frames", std::move(frames)},
                   {"stacks", std::move(stacks)},
                   {"values", values},
                   {"paths",
                    {{"first", paths_json(graph.callers_first)},
                     {"last", paths_json(graph.callers_last)}}}}};
}

}  // namespace counters::report
