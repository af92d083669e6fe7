#include "fake_kernel.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <utility>

#include "libcounters/counting/access.hpp"

namespace counters::test {
namespace {

constexpr std::uint64_t kSlots = 0x400;
constexpr std::uint64_t kLoadLatency = 0x1cd;
constexpr std::uint32_t kTimerTicksPerNs = 2;
constexpr std::uint64_t kShortTimerMask = 0xffffffff;
/// A register starts this far below zero, so a short span sees it negative and a long one sees it
/// wrap.
constexpr std::uint64_t kRegisterStart = 100'000;

bool is_generic(const perf_event_attr& attr) {
  return attr.type == PERF_TYPE_HARDWARE || attr.type == PERF_TYPE_HW_CACHE;
}

bool is_clock(const perf_event_attr& attr) {
  return attr.type == PERF_TYPE_SOFTWARE &&
         (attr.config == PERF_COUNT_SW_TASK_CLOCK || attr.config == PERF_COUNT_SW_CPU_CLOCK);
}

bool excludes(const perf_event_attr& attr, Scope mode) {
  return !is_clock(attr) && (mode == Scope::kUser ? attr.exclude_user : attr.exclude_kernel);
}

bool is_among(const perf_event_attr& attr, const std::vector<FakeEvent>& events) {
  return std::ranges::count(events, FakeEvent{attr.type, static_cast<std::uint32_t>(attr.config)}) >
         0;
}

bool has_cpu(const FakePmu& pmu, int cpu) {
  return pmu.cpus.empty() || std::count(pmu.cpus.begin(), pmu.cpus.end(), cpu) > 0;
}

}  // namespace

FakeKernel::FakeKernel(FakeMachine description)
    : machine(std::move(description)), cpu_(machine.allowed_cpus.front()) {
  write_trees(machine, tree);
  fault(80);  // Those of starting the process.
}

Group FakeKernel::open_group(std::string_view events, Flags flags) {
  const FakeMachine defaults;
  if (machine.read_cost == Nanoseconds{}) {
    machine.read_cost = defaults.read_cost;
    machine.register_cost = defaults.register_cost;
  }
  Group group = detail::Access::open_group(events, flags, *this);
  if (!machine.keeps_costs) make_reading_free();
  return group;
}

void FakeKernel::make_reading_free() {
  machine.read_cost = machine.register_cost = {};
  until_tick_ = kTick;
  reads = register_reads = 0;
}

int FakeKernel::check_permission(const perf_event_attr& attr) const {
  if (machine.has_seccomp) return EPERM;
  if (machine.open_error != 0) return machine.open_error;
  if (machine.paranoid > 2 || (machine.paranoid == 2 && !attr.exclude_kernel)) return EACCES;
  return open_descriptors_ >= machine.descriptors ? EMFILE : 0;
}

const FakePmu* FakeKernel::find_pmu(const perf_event_attr& attr) const {
  const std::uint64_t type = is_generic(attr) ? attr.config >> 32 : attr.type;
  if (machine.pmus.empty() || (is_generic(attr) && type != 0 && machine.is_arm)) return nullptr;
  if (type == 0 || type == PERF_TYPE_RAW) return &machine.pmus.front();
  for (const FakePmu& pmu : machine.pmus) {
    if (pmu.type == type) return &pmu;
  }
  return nullptr;
}

bool FakeKernel::is_topdown(const perf_event_attr& attr, const FakePmu* pmu) const {
  const bool is_metric = attr.config >= 0x8000 && attr.config <= 0x8700 && attr.config % 256 == 0;
  return pmu != nullptr && pmu->has_topdown && !machine.is_arm && !is_generic(attr) &&
         (attr.config == kSlots || is_metric);
}

std::uint64_t FakeKernel::rate_of(const perf_event_attr& attr, const FakePmu* pmu) const {
  if (attr.type == kMsrType) return kTimerTicksPerNs;
  if (pmu == nullptr) return is_clock(attr) ? 1 : 0;
  if (is_among(attr, machine.filtered) || is_among(attr, machine.rare) ||
      is_among(attr, machine.exotic)) {
    return 0;
  }
  const auto code = static_cast<std::uint32_t>(attr.config);
  if (attr.type == PERF_TYPE_HW_CACHE) return 1;
  const bool generic = is_generic(attr);
  if (generic ? code == PERF_COUNT_HW_CPU_CYCLES : code == 0x3c || code == 0x11) {
    return pmu->cycles_per_ns;
  }
  if (generic ? code == PERF_COUNT_HW_INSTRUCTIONS : code == 0xc0 || code == 0x08) {
    return pmu->instructions_per_ns;
  }
  if (is_topdown(attr, pmu)) return (code == kSlots ? 4 : 2) * pmu->cycles_per_ns;
  return code == kLoadLatency && attr.precise_ip == 0 ? 0 : 1;  // It needs PEBS.
}

// Top-down events have registers of their own.
int FakeKernel::counters_of(const EventGroup& group) const {
  return static_cast<int>(std::ranges::count_if(
      group.events, [&](const Event& event) { return !is_topdown(event.attr, group.pmu); }));
}

bool FakeKernel::fits(const perf_event_attr& attr, const EventGroup& group) const {
  if (!is_topdown(attr, group.pmu)) return counters_of(group) < group.pmu->counters;
  const auto is_same = [&](const Event& event) { return event.attr.config == attr.config; };
  const bool is_led = !group.events.empty() && group.events.front().attr.config == kSlots;
  return std::ranges::none_of(group.events, is_same) && (is_led || attr.config == kSlots);
}

FakeKernel::EventGroup& FakeKernel::group_of(int descriptor) {
  for (EventGroup& group : groups_) {
    for (const Event& event : group.events) {
      if (event.descriptor == descriptor) return group;
    }
  }
  std::abort();  // libcounters used a descriptor that is not open.
}

int FakeKernel::open(const perf_event_attr& attr, int /*task*/, int leader) noexcept {
  if (const int error = check_permission(attr)) return -error;
  if (attr.type == kUncoreType) return -EINVAL;
  const bool filters = attr.exclude_guest || attr.exclude_kernel || attr.exclude_user;
  if (attr.type == kMsrType && filters) return -EINVAL;
  const FakePmu* pmu = nullptr;
  if (attr.type != PERF_TYPE_SOFTWARE && attr.type != kMsrType) {
    pmu = find_pmu(attr);
    if (pmu == nullptr || attr.config == kBadCode) return -ENOENT;
    if (filters && !machine.has_filters) return -EINVAL;
    const EventGroup alone{pmu};
    const EventGroup& joined = leader < 0 ? alone : group_of(leader);
    if (pmu != joined.pmu || !fits(attr, joined)) return -EINVAL;
  }
  EventGroup& group = leader < 0 ? groups_.emplace_back(EventGroup{pmu}) : group_of(leader);
  if (leader < 0) group.is_enabled = !attr.disabled;
  group.events.push_back({next_descriptor_, attr, rate_of(attr, pmu)});
  ++open_descriptors_;
  reschedule();
  return next_descriptor_++;
}

void FakeKernel::exec() {
  for (EventGroup& group : groups_) {
    if (group.events.front().attr.enable_on_exec) group.is_enabled = true;
  }
  reschedule();
}

int FakeKernel::set_enabled(int leader, bool enabled) noexcept {
  if (machine.enable_error != 0) return -machine.enable_error;
  group_of(leader).is_enabled = enabled;
  reschedule();
  return 0;
}

long FakeKernel::read(int leader, std::span<std::uint64_t> words) noexcept {
  ++reads;
  run(machine.read_cost / 10, Scope::kUser);
  run(machine.read_cost - machine.read_cost / 10, Scope::kKernel);
  if (failing_reads > 0) {
    --failing_reads;
    return failed_read;
  }
  EventGroup& group = group_of(leader);
  const std::uint64_t format = group.events.front().attr.read_format;
  const bool is_grouped = (format & PERF_FORMAT_GROUP) != 0;
  std::size_t size = 0;
  const auto put = [&](std::uint64_t word) {
    if (size < words.size()) words[size] = word;
    ++size;
  };
  put(is_grouped ? group.events.size() : group.events.front().count);
  if ((format & PERF_FORMAT_TOTAL_TIME_ENABLED) != 0) put(group.enabled_ns);
  if ((format & PERF_FORMAT_TOTAL_TIME_RUNNING) != 0) put(group.running_ns);
  for (Event& event : group.events) {
    event.was_read = true;
    if (is_grouped) put(event.count);
  }
  return size <= words.size() ? static_cast<long>(size * sizeof(std::uint64_t)) : -ENOSPC;
}

void FakeKernel::close(int descriptor) noexcept {
  group_of(descriptor).events.remove_if([&](auto& e) { return e.descriptor == descriptor; });
  groups_.remove_if([](const EventGroup& group) { return group.events.empty(); });
  --open_descriptors_;
  reschedule();
}

const perf_event_mmap_page* FakeKernel::map(int descriptor) noexcept {
  for (Event& event : group_of(descriptor).events) {
    if (event.descriptor != descriptor || event.attr.inherit || !machine.allows_mapping) continue;
    // After a read() the kernel holds the register's last value without its sign.
    if (event.was_read && machine.counter_width < 64) {
      event.page.offset -= std::int64_t{1} << machine.counter_width;
    }
    ++mapped_pages;
    return &event.page;
  }
  return nullptr;
}

std::optional<Nanoseconds> FakeKernel::cpu_time(bool) noexcept {
  return has_usage ? std::optional(cpu_time_) : std::nullopt;
}

std::optional<detail::Usage> FakeKernel::usage(bool) noexcept {
  return has_usage ? std::optional(usage_) : std::nullopt;
}

std::vector<perf_event_attr> FakeKernel::open_events() const {
  std::vector<perf_event_attr> attrs;
  for (int descriptor = 0; descriptor < next_descriptor_; ++descriptor) {
    for (const EventGroup& group : groups_) {
      for (const Event& event : group.events) {
        if (event.descriptor == descriptor) attrs.push_back(event.attr);
      }
    }
  }
  return attrs;
}

std::uint64_t FakeKernel::counter(std::uint32_t number) noexcept {
  ++register_reads;
  if (!machine.allows_user_reads || number == UINT32_MAX) ++forbidden_register_reads;
  run(machine.register_cost);
  if (on_register_read) on_register_read();
  constexpr std::uint64_t kUndefined = 0x5a5a5a5a5a5a5a5a;
  const std::uint64_t mask = UINT64_MAX >> (64 - machine.counter_width);
  for (const EventGroup& group : groups_) {
    for (const Event& event : group.events) {
      if (event.page.index == 0 || event.page.index - 1 != number) continue;
      if (is_topdown(event.attr, group.pmu)) return kUndefined;  // Packed fractions.
      return ((event.count - event.page.offset) & mask) | (kUndefined & ~mask);
    }
  }
  return kUndefined;
}

std::uint64_t FakeKernel::timer() noexcept {
  const std::uint64_t ticks = wall_.count() * kTimerTicksPerNs;
  return machine.page_clock == PageClock::kShort ? ticks & kShortTimerMask : ticks;
}

void FakeKernel::publish(const EventGroup& group, Event& event, std::uint32_t slot) {
  perf_event_mmap_page& page = event.page;
  const bool is_granted = machine.allows_user_reads && group.pmu != nullptr &&
                          (!machine.is_arm || (event.attr.config1 & 2) != 0);
  // x86 marks its fixed counters with bit 30, and publishes an index even where rdpmc is forbidden.
  const bool has_index = group.pmu != nullptr && group.is_running;
  const std::uint32_t fixed = !machine.is_arm && event.per_ns > 1 ? 1U << 30 : 0;
  event.was_read = false;
  page.lock += 2;
  page.index = has_index ? fixed + (slot + schedules_) % 32 + 1 : 0;
  page.offset = static_cast<std::int64_t>(event.count + (has_index ? kRegisterStart : 0));
  page.time_enabled = group.enabled_ns;
  page.time_running = group.running_ns;
  page.cap_user_rdpmc = is_granted;
  page.pmc_width = machine.counter_width;
  page.cap_user_time = machine.page_clock != PageClock::kNone;
  page.cap_user_time_short = machine.page_clock == PageClock::kShort;
  page.cap_user_time_zero = machine.page_clock >= PageClock::kFull;
  page.time_zero = 123'456'789;  // The scheduler's clock has an origin of its own.
  page.time_shift = 24;          // So that the product with the timer needs more than 64 bits.
  page.time_mult = (1U << page.time_shift) / kTimerTicksPerNs;
  page.time_offset = -wall_.count();
  page.time_cycles = wall_.count() * kTimerTicksPerNs;
  page.time_mask = kShortTimerMask;
}

// As in Linux, a group gets all of its counters or none, and one that fails blocks those after it.
void FakeKernel::reschedule() {
  ++schedules_;
  int used = machine.held_counters;
  std::uint32_t slot = 0;
  for (EventGroup& group : groups_) {
    group.is_running = group.is_enabled && (group.pmu == nullptr || has_cpu(*group.pmu, cpu_));
    if (group.is_running && group.pmu != nullptr) {
      used += counters_of(group);
      group.is_running = used <= group.pmu->counters;
    }
    for (Event& event : group.events) publish(group, event, slot++);
  }
}

void FakeKernel::advance(std::uint64_t ns, Scope mode) {
  wall_ += Nanoseconds(ns);
  cpu_time_ += Nanoseconds(ns);
  for (EventGroup& group : groups_) {
    if (group.is_enabled) group.enabled_ns += ns;
    if (!group.is_running) continue;
    group.running_ns += ns;
    if (group.pmu != nullptr && machine.counts_nothing) continue;
    for (Event& event : group.events) {
      // A top-down metric is a share of its leader's count.
      const Event& filter = is_topdown(event.attr, group.pmu) ? group.events.front() : event;
      if (!excludes(filter.attr, mode)) event.count += event.per_ns * ns;
    }
  }
}

void FakeKernel::run(Nanoseconds time, Scope mode) {
  while (time >= until_tick_) {
    advance(until_tick_.count(), mode);
    time -= std::exchange(until_tick_, kTick);
    const auto first = std::find_if(groups_.begin(), groups_.end(), [&](const EventGroup& group) {
      return group.is_enabled && group.pmu != nullptr && has_cpu(*group.pmu, cpu_);
    });
    if (first != groups_.end()) groups_.splice(groups_.end(), groups_, first);
    reschedule();
  }
  advance(time.count(), mode);
  until_tick_ -= time;
}

void FakeKernel::count_software(std::uint64_t config, std::uint64_t count, Scope mode) {
  for (EventGroup& group : groups_) {
    for (Event& event : group.events) {
      const bool matches = event.attr.type == PERF_TYPE_SOFTWARE && event.attr.config == config;
      if (matches && group.is_running && !excludes(event.attr, mode)) event.count += count;
    }
  }
}

void FakeKernel::fault(std::uint64_t pages, Scope mode) {
  if (machine.usage_has_faults) usage_.minor_faults += pages;
  count_software(PERF_COUNT_SW_PAGE_FAULTS, pages, mode);
  count_software(PERF_COUNT_SW_PAGE_FAULTS_MIN, pages, mode);
  run(Nanoseconds(pages), Scope::kKernel);
}

void FakeKernel::cause(FakeEvent event, std::uint64_t times) {
  for (EventGroup& group : groups_) {
    for (Event& open : group.events) {
      if (group.is_running && is_among(open.attr, {event})) open.count += times;
    }
  }
}

void FakeKernel::provoke_events() noexcept {
  ++provocations;
  for (const FakeEvent event : machine.rare) cause(event, 64);
  run(std::chrono::microseconds(200));
}

void FakeKernel::sleep(Nanoseconds time) {
  ++usage_.context_switches;
  count_software(PERF_COUNT_SW_CONTEXT_SWITCHES, 1, Scope::kKernel);
  wall_ += time;
  reschedule();
}

void FakeKernel::migrate(int cpu) {
  cpu_ = cpu;
  count_software(PERF_COUNT_SW_CPU_MIGRATIONS, 1, Scope::kKernel);
  reschedule();
}

void FakeKernel::disable_all() {
  for (EventGroup& group : groups_) group.is_enabled = false;
  reschedule();
}

}  // namespace counters::test
