#include "libcounters/events/native_events.hpp"

// The kernel's header comes first, or libpfm4 declares an older perf_event_attr.
#include <linux/perf_event.h>

#include <perfmon/pfmlib_perf_event.h>

#include <algorithm>
#include <cerrno>
#include <mutex>

#include "counters/error.hpp"
#include "libcounters/events/text.hpp"

namespace counters::detail {
namespace {

/// Initialises and locks libpfm4, which has no locking of its own. If initialisation failed, the
/// returned lock does not own the mutex.
std::unique_lock<std::mutex> lock_library() {
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  static const bool ready = pfm_initialize() == PFM_SUCCESS;
  if (!ready) lock.unlock();
  return lock;
}

std::vector<pfm_pmu_info_t> core_tables() {
  std::vector<pfm_pmu_info_t> tables;
  for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX; ++id) {
    pfm_pmu_info_t table{};
    table.size = sizeof table;
    if (pfm_get_pmu_info(static_cast<pfm_pmu_t>(id), &table) == PFM_SUCCESS &&
        table.type == PFM_PMU_TYPE_CORE) {
      tables.push_back(table);
    }
  }
  return tables;
}

std::vector<pfm_event_info_t> events_of(const pfm_pmu_info_t& table) {
  std::vector<pfm_event_info_t> events;
  for (int id = table.first_event; id != -1; id = pfm_get_event_next(id)) {
    pfm_event_info_t event{};
    event.size = sizeof event;
    if (pfm_get_event_info(id, PFM_OS_NONE, &event) == PFM_SUCCESS) events.push_back(event);
  }
  return events;
}

void add_names(const pfm_event_info_t& event, std::vector<NativeName>& names) {
  const std::size_t before = names.size();
  for (int index = 0; index < event.nattrs; ++index) {
    pfm_event_attr_info_t mask{};
    mask.size = sizeof mask;
    if (pfm_get_event_attr_info(event.idx, index, PFM_OS_NONE, &mask) == PFM_SUCCESS &&
        mask.type == PFM_ATTR_UMASK) {
      names.push_back({std::string(event.name) + ":" + mask.name, mask.desc ? mask.desc : ""});
    }
  }
  if (names.size() == before) names.push_back({event.name, event.desc ? event.desc : ""});
}

}  // namespace

std::optional<NativeEvent> encode_native_event(std::string_view name) {
  const auto lock = lock_library();
  if (!lock) return std::nullopt;
  // libpfm4 overwrites the exclude bits, so it gets an attr of its own.
  perf_event_attr attr{};
  attr.size = sizeof attr;
  pfm_perf_encode_arg_t argument{};
  argument.size = sizeof argument;
  argument.attr = &attr;
  const std::string text(name);
  errno = 0;  // libpfm4's parser of raw codes tests errno without clearing it.
  const int result =
      pfm_get_os_event_encoding(text.c_str(), PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &argument);
  if (result == PFM_ERR_NOTFOUND || result == PFM_ERR_INVAL) return std::nullopt;
  if (result != PFM_SUCCESS) {
    throw Error(ErrorCode::kUnknownEvent, "event '" + text + "': " + pfm_strerror(result) +
                                              " (the scope modifiers are :u, :k and :uk)");
  }
  NativeEvent event{.encoding = {attr.type, {attr.config, attr.config1, attr.config2}}};
  if (attr.exclude_kernel != attr.exclude_user) {
    event.scope = attr.exclude_kernel ? Scope::kUser : Scope::kKernel;
  }
  return event;
}

bool is_event_of_some_cpu(std::string_view name) {
  const auto lock = lock_library();
  if (!lock) return false;
  if (const std::size_t prefix = name.find("::"); prefix != std::string_view::npos) {
    name.remove_prefix(prefix + 2);
  }
  name = name.substr(0, name.find_first_of(":."));
  // Cached, as walking the tables takes milliseconds. The views stay valid because libpfm4 never
  // frees its names.
  static const auto* const names = [] {
    auto* all = new std::vector<std::string_view>;
    for (const pfm_pmu_info_t& table : core_tables()) {
      for (const pfm_event_info_t& event : events_of(table)) all->emplace_back(event.name);
    }
    return all;
  }();
  return std::any_of(names->begin(), names->end(),
                     [&](std::string_view known) { return equal_ignoring_case(known, name); });
}

bool has_native_table() {
  const auto lock = lock_library();
  if (!lock) return false;
  for (const pfm_pmu_info_t& table : core_tables()) {
    // ix86arch is the handful of events that libpfm4 offers on any Intel CPU.
    if (table.is_present && table.pmu != PFM_PMU_INTEL_X86_ARCH) return true;
  }
  return false;
}

std::string explain_foreign_event() {
  return has_native_table()
             ? "libpfm4 knows this event on other CPUs only; choose one of this CPU's"
             : "this CPU is newer than libpfm4, which has no event names for it; give the code "
               "from the vendor's manual as rNNNN or cpu/event=0xNN,umask=0xNN/";
}

std::vector<NativeName> native_event_names() {
  const auto lock = lock_library();
  std::vector<NativeName> names;
  if (!lock) return names;
  for (const pfm_pmu_info_t& table : core_tables()) {
    if (!table.is_present) continue;
    for (const pfm_event_info_t& event : events_of(table)) add_names(event, names);
  }
  return names;
}

}  // namespace counters::detail
