// Call paths and threads.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "views/document/numbers.hpp"
#include "views/profile/parts.hpp"

namespace counters::views {
namespace {

using Thread = v1::Profile::Thread;

/// Outermost first. What calls `main` is the same in every program, and is left out.
std::string path_text(const google::protobuf::RepeatedPtrField<std::string>& frames,
                      bool is_partial, std::ptrdiff_t most_frames) {
  auto first = std::ranges::find(frames, "main");
  if (first == frames.end()) first = frames.begin();
  std::vector<std::string> names;
  if (is_partial || frames.end() - first > most_frames) names.emplace_back("...");
  for (auto each = frames.end() - std::min(frames.end() - first, most_frames); each != frames.end();
       ++each)
    names.push_back(abbreviated(*each, 60));
  return fmt::format("{}", fmt::join(names, " > "));
}

std::string thread_name(const Thread& thread) {
  std::string name = thread.process();
  if (!thread.name().empty() && !name.starts_with(thread.name())) name += ": " + thread.name();
  return thread.has_tid() ? fmt::format("{} ({})", name, thread.tid()) : name;
}

std::vector<std::string> thread_cells(const std::string& name, const Thread& thread) {
  return {name, quantity(thread.running(), "ns"), quantity(thread.sleeping(), "ns"),
          quantity(thread.waiting_for_core(), "ns"), thread.hottest()};
}

/// The `most` threads that lived longest, in their own order.
std::vector<const Thread*> longest_threads(const v1::Profile::Side& side, std::size_t most) {
  std::vector<std::pair<double, int>> lives;
  for (const Thread& each : side.threads()) {
    // Time on a CPU counts double, so that busy threads come before idle ones of the same age.
    lives.emplace_back(2 * each.running() + each.sleeping() + each.waiting_for_core(),
                       lives.size());
  }
  std::ranges::sort(lives, std::greater());
  lives.resize(std::min(lives.size(), most));
  std::ranges::sort(lives, {}, &std::pair<double, int>::second);
  std::vector<const Thread*> threads;
  threads.reserve(lives.size());
  for (const auto& [life, index] : lives) threads.push_back(&side.threads(index));
  return threads;
}

}  // namespace

void add_changed_path(const ProfileCells& cells, Document& document) {
  const v1::Profile& profile = cells.profile;
  if (!cells.is_pair || cells.is_exact) return;
  document.emplace_back("");
  if (!profile.has_changed_path()) {
    document.emplace_back(
        profile.sides(0).executions() > 1
            ? "No call path differs beyond its error; a longer --budget finds smaller changes."
            : "One execution a side cannot show whether a call path differs.");
    return;
  }
  const ProfileRow& path = profile.changed_path();
  document.emplace_back(
      fmt::format("The call path that changed most: {} ±{}, from {} to {}",
                  cells.signed_amount(path.difference()), cells.amount(path.difference_error()),
                  path.costs(0).has_value() ? cells.marked(path.costs(0).value()) : "no samples",
                  path.costs(1).has_value() ? cells.marked(path.costs(1).value()) : "no samples"));
  document.emplace_back(path_text(path.path(), path.partial(), 16));
}

void add_callers(const ProfileCells& cells, Document& document) {
  constexpr int kMostFunctions = 5;
  int shown = 0;
  for (const ProfileRow& function : cells.profile.functions()) {
    const auto has_caller = [](const ProfileRow& path) { return path.path_size() > 1; };
    if (std::ranges::none_of(function.callers(), has_caller)) continue;
    if (shown++ == kMostFunctions) break;
    Grid grid;
    cells.add_columns(grid);
    grid.columns.push_back({"path", Column::kWrapped});
    for (const ProfileRow& path : function.callers()) {
      cells.add_cells(path, grid.rows.emplace_back());
      grid.rows.back().push_back(path_text(path.path(), false, 8));
    }
    document.insert(
        document.end(),
        {"", fmt::format("Paths to {}, with what it calls", abbreviated(function.name(), 60)),
         without_empty_columns(std::move(grid))});
  }
}

void add_threads(const ProfileCells& cells, int index, bool has_all, Document& document) {
  constexpr double kIdleWorthShowing = 0.1;
  constexpr std::size_t kFewThreads = 6;
  const v1::Profile::Side& side = cells.profile.sides(index);
  if (!has_all && side.idle() <= kIdleWorthShowing * cells.profile.total().costs(index).value())
    return;
  Grid times{{{"thread"},
              {"running", Column::kRight},
              {"sleeping", Column::kRight},
              {"waiting for a core", Column::kRight},
              {"hottest function"}}};
  Grid waits{{{"thread"}, {"time", Column::kRight}, {"waited longest in", Column::kWrapped}}};
  const std::vector<const Thread*> threads =
      longest_threads(side, has_all ? SIZE_MAX : kFewThreads);
  for (const Thread* thread : threads) {
    times.rows.push_back(thread_cells(thread_name(*thread), *thread));
    if (thread->has_waited() && thread->waited() > kIdleWorthShowing * thread->running()) {
      waits.rows.push_back({thread_name(*thread), quantity(thread->waited(), "ns"),
                            path_text(thread->waited_in(), false, 8)});
    }
  }
  for (const Thread& process : side.processes()) {
    if (has_all && std::ranges::count(side.threads(), process.process(), &Thread::process) > 1)
      times.rows.push_back(thread_cells(process.process() + ", all threads", process));
  }
  const std::string part =
      std::ssize(threads) < side.threads_size()
          ? fmt::format(": {} of {}; --threads shows all", threads.size(), side.threads_size())
          : "";
  document.insert(document.end(),
                  {"", "Threads" + cells.of_side(index) + part, fitted(std::move(times), 4)});
  if (!waits.rows.empty()) document.insert(document.end(), {"", std::move(waits)});
  if (cells.profile.has_no_wait_stacks() && index + 1 == cells.profile.sides_size())
    document.emplace_back("Where they waited: " + cells.profile.no_wait_stacks() + ".");
}

}  // namespace counters::views
