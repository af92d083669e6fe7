#include "bare_group.hpp"

#include <linux/perf_event.h>
#include <sys/ioctl.h>

#include <cerrno>
#include <system_error>

namespace overhead {

BareGroup::BareGroup(std::uint32_t type, const std::vector<std::uint64_t>& configs,
                     bool with_kernel)
    : words_(3 + configs.size()) {
  for (const std::uint64_t config : configs) {
    perf_event_attr attr{};
    attr.size = sizeof attr;
    attr.type = type;
    attr.config = config;
    attr.disabled = members_.empty();
    attr.exclude_kernel = !with_kernel;
    attr.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    const int leader = members_.empty() ? -1 : members_.front().number;
    const long opened = syscall(SYS_perf_event_open, &attr, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
    if (opened < 0) throw std::system_error(errno, std::generic_category(), "perf_event_open");
    members_.emplace_back(static_cast<int>(opened));
  }
  if (ioctl(members_.front().number, PERF_EVENT_IOC_ENABLE, 0) != 0 || !read()) {
    throw std::system_error(errno, std::generic_category(), "starting a perf event group");
  }
}

}  // namespace overhead
