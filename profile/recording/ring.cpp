#include "profile/recording/ring.hpp"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>

namespace counters::profile {
namespace {

constexpr std::uint64_t kFormatLost = 1U << 4;  // PERF_FORMAT_LOST, from Linux 6.0.

/// 0 beyond the end.
template <typename Value>
Value field_at(std::string_view bytes, std::size_t offset) {
  Value value{};
  if (offset <= bytes.size() && sizeof value <= bytes.size() - offset)
    memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

perf_event_attr attributes_of(const Ring::Request& request) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = PERF_COUNT_SW_CPU_CLOCK;
  if (request.event.is_cycles) {
    attributes.type = PERF_TYPE_HARDWARE;
    attributes.config = PERF_COUNT_HW_CPU_CYCLES;
  }
  attributes.sample_period = request.period;
  attributes.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
  attributes.read_format = kFormatLost;
  attributes.exclude_kernel = attributes.exclude_hv = !request.event.has_kernel;
  attributes.disabled = attributes.enable_on_exec = attributes.inherit = true;
  attributes.mmap = attributes.task = attributes.comm = attributes.comm_exec = true;
  attributes.sample_id_all = true;
  // The default clock need not agree between CPUs.
  attributes.use_clockid = true;
  attributes.clockid = CLOCK_MONOTONIC;
  attributes.watermark = true;
  attributes.wakeup_watermark = static_cast<std::uint32_t>(request.bytes / 4);
  return attributes;
}

}  // namespace

void Ring::Unmap::operator()(char* start) const { munmap(start, bytes); }

std::optional<Ring> Ring::open(const Request& request) {
  perf_event_attr attributes = attributes_of(request);
  const auto open_event = [&] {
    return static_cast<int>(syscall(SYS_perf_event_open, &attributes, request.process, request.cpu,
                                    -1, PERF_FLAG_FD_CLOEXEC));
  };
  int number = open_event();
  if (number < 0 && errno == EINVAL) {
    attributes.read_format = 0;
    number = open_event();
  }
  if (number < 0) return std::nullopt;
  Descriptor event(number);
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t bytes = page + std::max(page, request.bytes);
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, number, 0);
  if (start == MAP_FAILED) return std::nullopt;
  return Ring(std::move(event), Memory(static_cast<char*>(start), Unmap{bytes}));
}

void Ring::drain(std::vector<Record>& records) {
  auto* control = reinterpret_cast<perf_event_mmap_page*>(memory_.get());
  const std::uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
  const std::string_view data(memory_.get() + control->data_offset, control->data_size);
  const std::size_t length = head - control->data_tail;
  std::string arrived(data.substr(control->data_tail % data.size(), length));
  arrived += data.substr(0, length - arrived.size());
  __atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
  for (std::string_view left = arrived; !left.empty();) {
    const std::size_t size = field_at<perf_event_header>(left, 0).size;
    if (size < sizeof(perf_event_header) || size > left.size()) break;
    decode(left.substr(0, size), records);
    left.remove_prefix(size);
  }
}

// The offsets are those of perf_event_open(2). With this sample_type, every record ends in its
// time.
void Ring::decode(std::string_view bytes, std::vector<Record>& records) {
  const auto header = field_at<perf_event_header>(bytes, 0);
  const auto half = [&](std::size_t offset) { return field_at<std::uint32_t>(bytes, offset); };
  const auto word = [&](std::size_t offset) { return field_at<std::uint64_t>(bytes, offset); };
  const std::uint64_t time = word(bytes.size() - 8);
  if (header.type == PERF_RECORD_SAMPLE) {
    const bool is_user = (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;
    records.push_back(
        {is_user ? Record::kSample : Record::kKernelSample, time, half(16), 0, word(8)});
  } else if (header.type == PERF_RECORD_MMAP && bytes.size() > 40) {
    const std::string_view file = bytes.substr(40, bytes.find('\0', 40) - 40);
    records.push_back(
        {Record::kMapping, time, half(8), 0, word(16), word(24), word(32), std::string(file)});
  } else if (header.type == PERF_RECORD_FORK) {
    records.push_back({Record::kFork, time, half(8), half(12)});
  } else if (header.type == PERF_RECORD_COMM && (header.misc & PERF_RECORD_MISC_COMM_EXEC) != 0) {
    records.push_back({Record::kExec, time, half(8)});
  } else if (header.type == PERF_RECORD_LOST) {
    reported_.samples += word(16);
  } else if (header.type == PERF_RECORD_THROTTLE) {
    ++reported_.throttles;
  }
}

// A loss gets its record only once there is room and something else to write.
Losses Ring::losses() const {
  std::uint64_t count_and_lost[2] = {};
  if (read(event_.get(), count_and_lost, sizeof count_and_lost) < 0) return reported_;
  return {std::max(reported_.samples, count_and_lost[1]), reported_.throttles};
}

}  // namespace counters::profile
