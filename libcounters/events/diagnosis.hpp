// Why an event cannot be counted, in words that name the remedy.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "libcounters/events/event_spec.hpp"

namespace counters::detail {

inline constexpr std::string_view kDeadPmu =
    "the PMU accepts events but counts nothing, as some hypervisors' do; enable the VM's virtual "
    "PMU or use bare metal";
inline constexpr std::string_view kNeverCounted =
    "it reads 0, but so it did on work that provokes most events, so it may be dead: hypervisors "
    "filter events, and some count only when sampled (PEBS); choose another, or use bare metal";

/// `error` is the errno from perf_event_open for `spec` in `scope`. The settings under `root` are
/// used only to explain a failure, never to predict one.
std::string explain_open_failure(const EventSpec& spec, Scope scope, int error,
                                 const std::vector<Pmu>& pmus, const std::filesystem::path& root);

/// Why a value covers user space only, although the caller did not restrict its scope.
std::string explain_user_only(const std::filesystem::path& root);

}  // namespace counters::detail
