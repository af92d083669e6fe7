#include "libcounters/regions/region_registry.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <list>
#include <map>
#include <mutex>
#include <set>

#include "counters/counters.h"
#include "counters/error.hpp"
#include "libcounters/counting/planner.hpp"
#include "libcounters/kernel/translation.hpp"
#include "libcounters/regions/region_export.hpp"
#include "libcounters/regions/thread_regions.hpp"

namespace counters {
namespace {

using detail::ThreadRegions;
using TotalsByPath = std::map<std::string, RegionTotal>;

void merge(ThreadRegions& thread, TotalsByPath& merged) {
  std::set<std::string> seen;  // A name with a slash can share its path with a nested region.
  for (RegionTotal& part : thread.totals()) {
    if (!seen.insert(part.path).second) part.threads = 0;
    const auto [entry, is_new] = merged.emplace(part.path, part);
    if (is_new) continue;
    RegionTotal& total = entry->second;
    if (part.calls > 0) {
      total.reading = total.calls > 0 ? total.reading + part.reading : part.reading;
    }
    total.calls += part.calls;
    total.threads += part.threads;
    total.open += part.open;
  }
}

__thread ThreadRegions* own_regions __attribute__((tls_model("initial-exec"))) = nullptr;
/// Under the translator they are here instead. Every call then takes the slow path, which keeps its
/// own instructions out of the counts, and the fast path needs no test for that.
__thread ThreadRegions* translated_regions __attribute__((tls_model("initial-exec"))) = nullptr;
/// The instructions of a call that lie outside its OwnWork.
__thread std::uint64_t call_instructions __attribute__((tls_model("initial-exec"))) = 0;
std::atomic<std::uint64_t> dropped_calls = 0;

std::string_view default_region_events() {
  const char* chosen = secure_getenv("COUNTERS_REGIONS_EVENTS");
  return chosen != nullptr && *chosen != '\0' ? chosen : kDefaultEvents;
}

class Registry {
 public:
  /// Never destroyed: regions may end in static destructors, and are reported at exit.
  static Registry& get() {
    static auto* const registry = new Registry;
    return *registry;
  }

  void configure(std::string_view events, Flags flags) {
    if (detail::has(flags, Flags::kChildren)) {
      throw Error(ErrorCode::kInvalidArgument,
                  "regions cannot count children: each thread counts its own regions");
    }
    detail::open_events(events, flags, detail::linux_system());  // Throws now for an unknown event.
    const std::lock_guard lock(mutex_);
    if (is_in_use_) {
      throw Error(ErrorCode::kInvalidArgument, "configure regions before the first one begins");
    }
    events_ = events;
    flags_ = flags;
  }

  ThreadRegions& adopt_thread() {
    {
      const std::lock_guard lock(mutex_);
      is_in_use_ = true;  // From here on the configuration is constant.
    }
    detail::export_regions_at_exit();
    std::list<ThreadRegions> own;
    own.emplace_back(events_, flags_, detail::linux_system());
    ThreadRegions& regions = own.front();
    (detail::is_translated() ? translated_regions : own_regions) = &regions;
    pthread_setspecific(key_, &regions);
    const std::lock_guard lock(mutex_);
    threads_.splice(threads_.end(), own);
    return regions;
  }

  detail::RegionReport report() {
    const std::lock_guard lock(mutex_);
    TotalsByPath merged = ended_;
    for (ThreadRegions& thread : threads_) merge(thread, merged);
    detail::RegionReport report{.dropped = dropped_calls};
    for (const auto& [path, total] : merged) report.regions.push_back(total);
    return report;
  }

 private:
  Registry() {
    // A pthread key, because its destructor runs after those of the user's thread_locals, which the
    // destructor of our own thread_local might not.
    if (pthread_key_create(&key_, retire_thread) != 0 ||
        pthread_atfork([] { get().mutex_.lock(); }, [] { get().mutex_.unlock(); }, start_afresh) !=
            0) {
      throw Error(ErrorCode::kSystem, "cannot set up regions: out of memory or of thread keys");
    }
  }

  static void retire_thread(void* regions) {
    Registry& self = get();
    own_regions = translated_regions = nullptr;
    const std::lock_guard lock(self.mutex_);
    try {
      TotalsByPath merged = self.ended_;
      merge(*static_cast<ThreadRegions*>(regions), merged);
      self.ended_.swap(merged);
      self.threads_.remove_if([&](const ThreadRegions& thread) { return &thread == regions; });
    } catch (const std::bad_alloc&) {
      // The thread's totals stay where they are, and reports still find them.
    }
  }

  /// Runs in a forked child, which must report only its own work. The regions of the parent's
  /// threads are set aside, not destroyed, as those threads may have been changing them at the
  /// fork.
  static void start_afresh() {
    Registry& self = get();
    self.of_parents_.splice(self.of_parents_.end(), self.threads_);
    self.ended_.clear();
    dropped_calls = 0;
    if (own_regions != nullptr) own_regions->leave_simulation();
    own_regions = translated_regions = nullptr;
    pthread_setspecific(self.key_, nullptr);
    self.mutex_.unlock();
  }

  std::mutex mutex_;
  pthread_key_t key_{};
  std::string events_{default_region_events()};
  Flags flags_ = Flags::kNone;
  bool is_in_use_ = false;
  std::list<ThreadRegions> threads_, of_parents_;
  TotalsByPath ended_;
};

/// Every slow path has this one shape, so that all cost the same outside their OwnWork.
template <auto kWork, typename Name>
[[gnu::noinline]] auto as_own_work(Name name) noexcept {
  const detail::OwnWork own(call_instructions);
  return kWork(name);
}

template <typename Name>
[[gnu::noinline]] bool end_translated(Name name) noexcept {
  return translated_regions != nullptr && translated_regions->end(name);
}

template <typename Name>
[[gnu::always_inline]] inline bool end_innermost(Name name) noexcept {
  return own_regions != nullptr ? own_regions->end(name) : as_own_work<end_translated<Name>>(name);
}

[[gnu::noinline]] ThreadRegions& adopt_thread() { return Registry::get().adopt_thread(); }

/// `regions` is null in a thread's first call. That returns by the same instructions as any other,
/// since they are counted.
[[gnu::always_inline]] inline const detail::RegionNode* begin_in(ThreadRegions* const& regions,
                                                                 std::string_view name) noexcept {
  try {
    if (const auto* region = (regions != nullptr ? *regions : adopt_thread()).begin(name))
      return region;
  } catch (const std::exception&) {
    // Out of memory. The call is reported as dropped.
  }
  ++dropped_calls;
  return nullptr;
}

template <typename Name>
[[gnu::noinline]] const detail::RegionNode* begin_translated(Name name) noexcept {
  return begin_in(translated_regions, name);
}

/// Measures a call that ends no region.
[[gnu::noinline]] void measure_call() noexcept {
  const std::uint64_t first = detail::programs_instructions();
  const std::uint64_t second = detail::programs_instructions();
  counters_region_end("");
  call_instructions = detail::programs_instructions() - second - (second - first);
}

template <typename Result, typename Name>
[[gnu::noinline]] Result enter_translated(Name name) noexcept {
  if (call_instructions == 0) measure_call();
  return static_cast<Result>(as_own_work<begin_translated<Name>>(name));
}

/// `Result` is the region or a bool. Converting it here lets the translator's path be a jump, which
/// leaves the other path no registers to save.
template <typename Result, typename Name>
[[gnu::always_inline]] inline Result enter_region(Name name) noexcept {
  if (own_regions == nullptr && detail::is_translated()) [[unlikely]]
    return enter_translated<Result>(name);
  return static_cast<Result>(begin_in(own_regions, name));
}

}  // namespace

detail::RegionReport detail::report_regions() { return Registry::get().report(); }

void configure_regions(std::string_view events, Flags flags) {
  Registry::get().configure(events, flags);
}

const detail::RegionNode* Region::enter(std::string_view name) noexcept {
  return enter_region<const detail::RegionNode*>(name);
}

void Region::leave(const detail::RegionNode* region) noexcept { end_innermost(region); }

bool begin_region(std::string_view name) noexcept { return enter_region<bool>(name); }

bool end_region(std::string_view name) noexcept { return end_innermost(name); }

bool detail::begin_c_region(const char* name) noexcept { return enter_region<bool>(name); }

bool detail::end_c_region(const char* name) noexcept { return end_innermost(name); }

void for_each_region(const std::function<void(const RegionTotal&)>& visit) {
  for (const RegionTotal& region : detail::report_regions().regions) visit(region);
}

}  // namespace counters
