// One kernel event group: its descriptors and mapped pages. The planner decides which events share
// a group.
#pragma once

#include <cerrno>
#include <cstdint>
#include <vector>

#include "libcounters/kernel/count.hpp"
#include "libcounters/kernel/owner.hpp"
#include "libcounters/kernel/system.hpp"

namespace counters::detail {

/// The result of one read() of a group.
struct GroupSnapshot {
  explicit GroupSnapshot(std::size_t members) : words(3 + members) {}
  Position decode(std::size_t member) const noexcept;

  /// The number of members, time enabled, time running, then a value for each member.
  std::vector<std::uint64_t> words;
  long result = 0;  ///< Bytes, or minus errno.
};

class PerfGroup {
 public:
  explicit PerfGroup(System& system, int task = 0) : system_(&system), task_(task) {}
  PerfGroup(PerfGroup&& other) noexcept = default;
  PerfGroup& operator=(PerfGroup&&) = delete;
  ~PerfGroup();

  std::size_t size() const noexcept { return descriptors_.size(); }

  /// Opens `attr` as the next member; the group starts disabled. Returns 0 or errno.
  int add(perf_event_attr attr);
  void drop_last() noexcept;
  /// What each member was opened with.
  const std::vector<perf_event_attr>& attributes() const noexcept { return attributes_; }
  /// Returns 0 or errno.
  int set_enabled(bool enabled) noexcept;

  void read(GroupSnapshot& snapshot) const noexcept {
    snapshot.result = system_->read(descriptors_.front(), snapshot.words);
    if (snapshot.result == -ECHILD) [[unlikely]] {
      read_again(snapshot);
    }
  }

  /// Maps a page for each member. Empty if the kernel refuses one.
  const std::vector<const perf_event_mmap_page*>& map_pages();
  void unmap_pages() noexcept;

 private:
  void read_again(GroupSnapshot& snapshot) const noexcept;

  System* system_;
  int task_;
  std::vector<int> descriptors_;
  std::vector<perf_event_attr> attributes_;
  std::vector<const perf_event_mmap_page*> pages_;
  Owner owner_;
};

}  // namespace counters::detail
