// Takes snapshots of a plan's events and adds up the spans between them. This is the hot path of
// groups and regions; what the totals mean is for values.hpp.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "plan.hpp"
#include "user_read.hpp"

namespace counters::detail {

struct Snapshot {
  explicit Snapshot(const Plan& plan);

  UserSnapshot user;
  bool is_user = false;  ///< The hardware group is in `user`, not in `groups`.
  Nanoseconds wall{};    ///< Not set where `user` has the time.
  std::vector<GroupSnapshot> groups;
  std::optional<Nanoseconds> cpu_time;
  std::optional<Usage> usage;
};

struct Totals {
  explicit Totals(const Plan& plan);
  void clear() noexcept;

  std::vector<std::vector<Count>> counts;  ///< By group, then member.
  Nanoseconds wall{};
  std::optional<Nanoseconds> cpu_time = Nanoseconds{};  ///< Empty once a snapshot lacked it.
  std::optional<Usage> usage = Usage{};
  std::uint64_t spans = 0;
};

/// Only the thread that constructed it may take snapshots. The finer a source, the nearer to the
/// measured code it is read: getrusage, software events, the wall clock, then hardware.
class Meter {
 public:
  Meter(std::string_view events, Flags flags, System& system);
  Meter(const Meter&) = delete;

  const Plan& plan() const noexcept { return plan_; }
  bool uses_user_reads() const noexcept { return uses_user_reads_; }

  // Each is one jump to code that was chosen for the plan at the open.
  void begin(Snapshot& snapshot) const noexcept { begin_(*this, snapshot); }
  void end(Snapshot& snapshot) const noexcept { end_(*this, snapshot); }

  void add_span(const Snapshot& begin, const Snapshot& end, Totals& totals) noexcept;

 private:
  using Step = void (*)(const Meter&, Snapshot&) noexcept;

  template <Edge kEdge>
  void read_software(Snapshot& snapshot) const noexcept {
    if constexpr (kEdge == Edge::kBegin) read_fallbacks(snapshot);
    for (std::size_t i = 0; i < first_hardware_; ++i)
      plan_.groups[i].group.read(snapshot.groups[i]);
    if constexpr (kEdge == Edge::kEnd) read_fallbacks(snapshot);
  }

  void read_fallbacks(Snapshot& snapshot) const noexcept {
    if (needs_usage_) snapshot.usage = system_.usage(with_children_);
    if (needs_cpu_time_) snapshot.cpu_time = system_.cpu_time(with_children_);
  }

  void add_counts(const Snapshot& begin, const Snapshot& end, std::size_t group,
                  std::span<Count> counts) noexcept;
  Nanoseconds page_clock() const noexcept;
  Nanoseconds wall_of(const Snapshot& snapshot) const noexcept;

  static void begin_from_outside(const Meter& meter, Snapshot& snapshot) noexcept;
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
  Step begin_hardware_ = nullptr;
  Step end_ = nullptr;
  System& system_;
  Registers* registers_;
  Plan plan_;
  std::size_t first_hardware_ = 0;
  bool with_children_;
  bool needs_usage_ = false, needs_cpu_time_ = false, has_software_ = false;
  bool uses_user_reads_ = false;
  /// Wall time comes from the timer that user reads take anyway, not from System::now(). The two
  /// clocks have different origins, so this never changes after the open.
  bool wall_is_page_clock_ = false;
  bool reads_only_pages_ = false;
};

}  // namespace counters::detail
