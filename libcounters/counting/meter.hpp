// Takes snapshots of a plan's events and adds up the spans between them. This is the hot path of
// groups and regions. values.hpp turns the totals into values.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "libcounters/counting/plan.hpp"
#include "libcounters/kernel/user_read.hpp"

namespace counters::detail {

struct Snapshot {
  explicit Snapshot(const Plan& plan);

  UserSnapshot user;
  bool is_user = false;  ///< The hardware group is in `user`, not in `groups`.
  Nanoseconds wall{};    ///< Not set if the wall time comes from the timer in `user`.
  std::vector<GroupSnapshot> groups;
  std::optional<Nanoseconds> cpu_time;
  std::optional<Usage> usage;
  std::uint64_t translated_instructions = 0;
};

struct Totals {
  explicit Totals(const Plan& plan) : counts(plan.members) {}
  void clear() noexcept {
    for (Count& count : counts) count = {};
    wall = {};
    cpu_time = Nanoseconds{};
    usage = Usage{};
    translated_instructions = 0;
    spans = 0;
  }

  std::vector<Count> counts;  ///< One for each member of each group.
  Nanoseconds wall{};
  std::optional<Nanoseconds> cpu_time = Nanoseconds{};  ///< Empty once a snapshot lacked it.
  std::optional<Usage> usage = Usage{};
  std::int64_t translated_instructions = 0;
  std::uint64_t spans = 0;
};

/// Clears `may_be_dead` for each event that has counted in `totals`.
void note_counting_events(Plan& plan, const Totals& totals) noexcept;

/// Only the thread that constructed a meter may take snapshots. The more precise a source, the
/// nearer to the measured code it is read. From the outside in, the order is: getrusage, software
/// events and other PMUs, the wall clock, the core's counters.
class Meter {
 public:
  Meter(std::string_view events, Flags flags, System& system);
  Meter(const Meter&) = delete;

  const Plan& plan() const noexcept { return plan_; }
  Plan& plan() noexcept { return plan_; }
  bool uses_user_reads() const noexcept { return uses_user_reads_; }

  // Each of these is a single jump, to code that was chosen for the plan when it was opened.
  void begin(Snapshot& snapshot) const noexcept { begin_(*this, snapshot); }
  void end(Snapshot& snapshot) const noexcept { end_(*this, snapshot); }

  bool has_outer_sources() const noexcept { return has_outer_sources_; }
  /// Whether the two snapshots can be treated as an UndisturbedSpan.
  bool is_undisturbed(const Snapshot& begin, const Snapshot& end) const noexcept {
    return begin.is_user && end.is_user && wall_is_page_clock_ &&
           begin.user.updates == end.user.updates &&
           end.user.timer - begin.user.timer <= UINT32_MAX;
  }

  [[gnu::always_inline]] void add_span(const Snapshot& begin, const Snapshot& end,
                                       Totals& totals) noexcept {
    ++totals.spans;
    if (!is_undisturbed(begin, end)) [[unlikely]] {
      return add_all_sources(begin, end, totals);
    }
    const UndisturbedSpan span{begin.user, end.user};
    const std::uint64_t ns = span.ns();
    totals.wall += Nanoseconds(ns);
    std::size_t member = 0;
    for (auto count = totals.counts.begin() + first_core_count_; count != totals.counts.end();
         ++count) {
      count->raw += span.count(member++);
      count->running += ns;
    }
    if (has_outer_sources_) add_outer_sources(begin, end, totals);
  }

 private:
  using Step = void (*)(const Meter&, Snapshot&) noexcept;

  template <Edge kEdge>
  void read_outer_sources(Snapshot& snapshot) const noexcept {
    if constexpr (kEdge == Edge::kBegin) read_fallbacks(snapshot);
    for (std::size_t i = 0; i < first_core_; ++i) plan_.groups[i].group.read(snapshot.groups[i]);
    if constexpr (kEdge == Edge::kEnd) read_fallbacks(snapshot);
  }

  void read_fallbacks(Snapshot& snapshot) const noexcept {
    if (needs_usage_) snapshot.usage = system_.usage(with_children_);
    if (needs_cpu_time_) snapshot.cpu_time = system_.cpu_time(with_children_);
  }

  void add_all_sources(const Snapshot& begin, const Snapshot& end, Totals& totals) noexcept;
  void add_outer_sources(const Snapshot& begin, const Snapshot& end, Totals& totals) noexcept;
  void add_group(const Snapshot& begin, const Snapshot& end, std::size_t group,
                 Totals& totals) noexcept;
  Nanoseconds page_clock() const noexcept;
  Nanoseconds wall_of(const Snapshot& snapshot) const noexcept;

  static void begin_from_outside(const Meter& meter, Snapshot& snapshot) noexcept;
  template <Edge kEdge>
  static void read_under_translator(const Meter& meter, Snapshot& snapshot) noexcept;
  static void finish_end(const Meter& meter, Snapshot& snapshot) noexcept;
  template <Edge kEdge>
  static void read_again(const Meter& meter, Snapshot& snapshot) noexcept;
  template <Edge kEdge>
  static void read_by_system_call(const Meter& meter, Snapshot& snapshot) noexcept;
  template <std::size_t N, Edge kEdge, typename Cpu>
  static void read_in_user_space(const Meter& meter, Snapshot& snapshot) noexcept;
  template <typename Cpu, std::size_t N = kMaxUserReads>
  void select_user_reads(std::size_t members) noexcept;
  void select_system_calls() noexcept;
  void choose_faster_reads();
  Nanoseconds time_reads(Snapshot& scratch) const noexcept;

  Pages pages_{};
  Step begin_ = begin_from_outside;
  Step begin_core_ = nullptr;
  Step end_ = nullptr;
  System& system_;
  Registers* registers_;
  Plan plan_;
  std::size_t first_core_ = 0;           ///< The first group of a core PMU.
  std::ptrdiff_t first_core_count_ = 0;  ///< The index of that group's leader in Totals::counts.
  bool with_children_;
  bool needs_usage_ = false, needs_cpu_time_ = false;
  bool has_outer_sources_ = false;  ///< Anything but the core's counters and the wall clock.
  bool uses_user_reads_ = false;
  /// If true, wall time comes from the timer that user-space reads take anyway, not from
  /// System::now(). The two clocks have different origins, so this never changes after the open.
  bool wall_is_page_clock_ = false;
  bool reads_only_pages_ = false;
};

}  // namespace counters::detail
