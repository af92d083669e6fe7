#include "libcounters/kernel/perf_group.hpp"

#include <sched.h>

namespace counters::detail {

Position GroupSnapshot::decode(std::size_t member) const noexcept {
  if (result < 0) return {.error = static_cast<int>(-result)};
  const bool is_whole = static_cast<std::size_t>(result) == words.size() * sizeof(std::uint64_t) &&
                        words[0] == words.size() - 3;
  if (!is_whole) return {.error = ENODATA};
  return {.value = words[3 + member], .enabled = words[1], .running = words[2]};
}

PerfGroup::~PerfGroup() {
  // A forked child inherits the descriptors but not the pages, and may have mapped something else
  // at their addresses.
  if (!owner_.was_forked()) unmap_pages();
  while (!descriptors_.empty()) drop_last();
}

int PerfGroup::add(perf_event_attr attr) {
  attr.size = sizeof attr;
  attr.disabled = descriptors_.empty();
  attr.read_format =
      PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
  descriptors_.reserve(descriptors_.size() + 1);
  attributes_.reserve(descriptors_.size() + 1);
  const int descriptor =
      system_->open(attr, task_, descriptors_.empty() ? -1 : descriptors_.front());
  if (descriptor < 0) return -descriptor;
  descriptors_.push_back(descriptor);
  attributes_.push_back(attr);
  return 0;
}

void PerfGroup::drop_last() noexcept {
  system_->close(descriptors_.back());
  descriptors_.pop_back();
  attributes_.pop_back();
}

int PerfGroup::set_enabled(bool enabled) noexcept {
  return -system_->set_enabled(descriptors_.front(), enabled);
}

// Retries a read() that failed with ECHILD. That happens while a child is being set up or torn
// down, when its copy of the group differs from ours.
void PerfGroup::read_again(GroupSnapshot& snapshot) const noexcept {
  constexpr int kAttempts = 1000;
  for (int attempt = 0; attempt < kAttempts && snapshot.result == -ECHILD; ++attempt) {
    sched_yield();
    snapshot.result = system_->read(descriptors_.front(), snapshot.words);
  }
}

const std::vector<const perf_event_mmap_page*>& PerfGroup::map_pages() {
  pages_.reserve(descriptors_.size());
  for (const int descriptor : descriptors_) {
    const perf_event_mmap_page* page = system_->map(descriptor);
    if (page == nullptr) {
      unmap_pages();
      break;
    }
    pages_.push_back(page);
  }
  return pages_;
}

void PerfGroup::unmap_pages() noexcept {
  for (const perf_event_mmap_page* page : pages_) system_->unmap(page);
  pages_.clear();
}

}  // namespace counters::detail
