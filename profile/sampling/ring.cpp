#include "profile/sampling/ring.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

namespace counters::profile {

/// One record, which may wrap around the end of the ring. The offsets that it is read at are those
/// of perf_event_open(2).
class Ring::Bytes {
 public:
  Bytes(std::string_view ring, std::uint64_t start) : ring_(ring), start_(start) {
    header = field<perf_event_header>(0);
  }

  std::uint64_t word(std::size_t offset) const { return field<std::uint64_t>(offset); }
  pid_t id(std::size_t offset) const { return field<pid_t>(offset); }

  std::string text(std::size_t offset) const {
    std::string bytes = part(offset, header.size);
    bytes.resize(std::min(bytes.size(), bytes.find('\0')));
    return bytes;
  }

  /// Null unless the thread runs 64-bit code in user space.
  std::unique_ptr<Snapshot> snapshot(std::size_t offset) const {
    if (word(offset) == PERF_SAMPLE_REGS_ABI_NONE) return nullptr;
    const bool is_wide = word(offset) == PERF_SAMPLE_REGS_ABI_64;
    auto snapshot = std::make_unique<Snapshot>();
    for (const std::size_t number : kSampledOrder) snapshot->registers[number] = word(offset += 8);
    const std::uint64_t room = word(offset += 8);
    if (is_wide && room > 0) snapshot->stack = part(offset + 8, word(offset + 8 + room));
    return snapshot;
  }

  perf_event_header header{};

 private:
  void copy(std::size_t offset, char* to, std::size_t size) const {
    const std::size_t first = ring_.copy(to, size, (start_ + offset) % ring_.size());
    ring_.copy(to + first, size - first);
  }

  template <typename Value>
  Value field(std::size_t offset) const {
    Value value{};
    copy(offset, reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  /// Up to the record's end.
  std::string part(std::size_t offset, std::size_t most) const {
    std::string bytes(std::min(most, header.size - std::min<std::size_t>(offset, header.size)),
                      '\0');
    copy(offset, bytes.data(), bytes.size());
    return bytes;
  }

  std::string_view ring_;
  std::uint64_t start_;
};

perf_event_attr ring_attributes(std::uint64_t software_event) {
  perf_event_attr attributes{};
  attributes.size = sizeof attributes;
  attributes.type = PERF_TYPE_SOFTWARE;
  attributes.config = software_event;
  attributes.sample_type =
      PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  attributes.sample_regs_user = kSampledRegisters;
  attributes.sample_stack_user = kStackBytes;
  attributes.disabled = attributes.sample_id_all = true;
  // The default clock need not agree between CPUs.
  attributes.use_clockid = true;
  attributes.clockid = CLOCK_MONOTONIC;
  return attributes;
}

Descriptor open_event(perf_event_attr attributes, pid_t thread, int cpu) {
  return Descriptor(static_cast<int>(
      syscall(SYS_perf_event_open, &attributes, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
}

void Ring::Unmap::operator()(char* start) const { munmap(start, bytes); }

// The buffer belongs to an event of our own that never counts, so it outlasts every execution.
std::optional<Ring> Ring::open(int cpu, std::size_t bytes, bool holds_waits) {
  perf_event_attr attributes = ring_attributes(PERF_COUNT_SW_DUMMY);
  attributes.exclude_kernel = attributes.exclude_hv = attributes.watermark = true;
  attributes.wakeup_watermark = static_cast<std::uint32_t>(bytes / 4);
  Ring ring;
  ring.cpu_ = cpu;
  ring.holds_waits_ = holds_waits;
  ring.event_ = open_event(attributes, 0, cpu);
  if (!ring.event_) return std::nullopt;
  bytes += static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, ring.descriptor(), 0);
  if (start == MAP_FAILED) return std::nullopt;
  ring.memory_ = {static_cast<char*>(start), Unmap{bytes}};
  return ring;
}

void Ring::drain(std::vector<Record>& records) {
  auto* control = reinterpret_cast<perf_event_mmap_page*>(memory_.get());
  const std::uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
  const std::string_view ring(memory_.get() + control->data_offset, control->data_size);
  for (std::uint64_t next = control->data_tail; next < head;) {
    const Bytes bytes(ring, next);
    if (bytes.header.size < sizeof bytes.header) break;
    decode(bytes, records);
    next += bytes.header.size;
  }
  __atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
}

void Ring::decode(const Bytes& bytes, std::vector<Record>& records) {
  const perf_event_header& header = bytes.header;
  const auto has = [&](unsigned flag) { return (header.misc & flag) != 0; };
  // Most records start with their process and thread. All but a sample end in their time.
  Record record{
      .time = bytes.word(header.size - 8), .process = bytes.id(8), .thread = bytes.id(12)};
  switch (header.type) {
    case PERF_RECORD_SAMPLE:
      if ((header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
        record.kind = Record::kKernelSample;
      if (holds_waits_) record.kind = Record::kWaitSample;
      record.time = bytes.word(16);
      record.snapshot = bytes.snapshot(24);
      break;
    case PERF_RECORD_MMAP2:
      record.kind = Record::kMapping;
      record.mapping = {{bytes.word(16), bytes.word(16) + bytes.word(24)},
                        bytes.word(32),
                        bytes.word(48),
                        bytes.text(72)};
      break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
      record.kind = header.type == PERF_RECORD_FORK ? Record::kFork : Record::kExit;
      record.parent_process = bytes.id(12);
      record.thread = bytes.id(16);
      record.parent_thread = bytes.id(20);
      break;
    case PERF_RECORD_COMM:
      record.kind = has(PERF_RECORD_MISC_COMM_EXEC) ? Record::kExec : Record::kRename;
      record.name = bytes.text(16);
      break;
    case PERF_RECORD_SWITCH:
      record.kind = has(PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) ? Record::kPreemption : Record::kSleep;
      if (!has(PERF_RECORD_MISC_SWITCH_OUT)) record.kind = Record::kSwitchIn;
      break;
    default:
      if (header.type == PERF_RECORD_LOST) losses_.records += bytes.word(16);
      if (header.type == PERF_RECORD_THROTTLE) ++losses_.throttles;
      return;
  }
  records.push_back(std::move(record));
}

}  // namespace counters::profile
