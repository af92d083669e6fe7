#include "libcounters/events/diagnosis.hpp"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <system_error>

#include "libcounters/events/text.hpp"

namespace counters::detail {
namespace {

std::optional<int> paranoid_level(const std::filesystem::path& root) {
  const std::string text = read_line(root / "proc/sys/kernel/perf_event_paranoid").value_or("");
  int level = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), level).ec != std::errc()) return {};
  return level;
}

constexpr const char* kNoPerfEvents =
    "this kernel or sandbox has no perf_event_open; use a kernel with CONFIG_PERF_EVENTS";

std::string message_of(int error) { return std::generic_category().message(error); }

std::string explain_refusal(const EventSpec& spec, Scope scope, int error,
                            const std::filesystem::path& root) {
  const std::optional<int> level = paranoid_level(root);
  const std::string denied =
      "permission denied (perf_event_paranoid is " + std::to_string(level.value_or(0)) + ")";
  if (error == EACCES && level > 2) {
    return denied + "; allow counting with: sysctl kernel.perf_event_paranoid=" +
           (scope == Scope::kUser ? "2" : "1");
  }
  if (error == EACCES && level == 2 && scope != Scope::kUser) {
    const bool has_user_part = !spec.in_kernel && spec.counted != Counted::kByOtherPmu;
    return "cannot count in the kernel: " + denied + "; " +
           (has_user_part ? "count user space only with " + spec.event + ":u, or " : "") +
           "allow it with: sysctl kernel.perf_event_paranoid=1";
  }
  if (read_status(root, "Seccomp") == "2") {
    return "perf_event_open is refused, probably by this process's seccomp filter; in a container "
           "add --cap-add PERFMON, in a systemd unit SystemCallFilter=perf_event_open";
  }
  if (error == ENOSYS) return kNoPerfEvents;
  return "perf_event_open: " + message_of(error) +
         "; grant CAP_PERFMON, or check the SELinux or AppArmor policy";
}

}  // namespace

std::string explain_open_failure(const EventSpec& spec, Scope scope, int error,
                                 const std::vector<Pmu>& pmus, const std::filesystem::path& root) {
  const bool is_refusal = error == EACCES || error == EPERM || error == ENOSYS;
  const bool has_core = std::any_of(pmus.begin(), pmus.end(), [](auto& p) { return p.is_core; });
  // Permission is checked before the event is looked up, so a refusal can hide a missing PMU.
  if (spec.counted == Counted::kByCore && !has_core && (error == ENOENT || !pmus.empty())) {
    return std::string(kNoPmu);
  }
  if (is_refusal) return explain_refusal(spec, scope, error, root);
  if (error == ENODEV && pmus.empty()) return kNoPerfEvents;  // gVisor's answer to every event.
  if (error == EMFILE || error == ENFILE) {
    return "out of file descriptors, of which each event takes one; raise ulimit -n";
  }
  if (error == EBUSY) return "another program holds the PMU exclusively; stop that profiler";
  if (spec.counted == Counted::kByOtherPmu && error == EINVAL) {
    return "its PMU cannot count one thread, or not with this encoding or scope; drop :u and :k, "
           "or count the whole machine with perf stat -a";
  }
  if (spec.counted == Counted::kBySoftware) {
    return "this kernel or sandbox does not provide the event (" + message_of(error) +
           "); choose another, or use a newer kernel";
  }
  return "this CPU's PMU does not provide the event (" + message_of(error) +
         "); choose another, or give its raw code as rNNNN";
}

std::string explain_user_only(const std::filesystem::path& root) {
  const std::optional<int> level = paranoid_level(root);
  if (level < 2) return "user space only: counting in the kernel is not permitted";
  return "user space only (perf_event_paranoid is " + std::to_string(*level) +
         "); include the kernel with: sysctl kernel.perf_event_paranoid=1";
}

}  // namespace counters::detail
