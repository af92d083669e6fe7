#include "profile/recording/address_spaces.hpp"

#include <algorithm>

namespace counters::profile {
namespace {

/// Oldest first. The kernel reports no unmapping, so a later one hides what it overlaps.
using Mappings = std::vector<const Record*>;

void count_sample(const Mappings& mappings, std::uint64_t address, Tally& tally) {
  const auto found = std::find_if(mappings.rbegin(), mappings.rend(), [&](const Record* mapping) {
    return address - mapping->address < mapping->length;
  });
  if (found == mappings.rend()) {
    ++tally["[unknown]"][0];
    return;
  }
  const Record& mapping = **found;
  const std::string& file = mapping.file;
  if (file.starts_with('/') && !file.starts_with("//") && !file.starts_with("/memfd:") &&
      !file.starts_with("/dev/zero")) {
    ++tally[file][address - mapping.address + mapping.offset];
  } else {
    ++tally[file == "[vdso]" ? "[vdso]" : "[anonymous code]"][0];
  }
}

}  // namespace

Tally tally_of(std::vector<Record> records) {
  std::ranges::stable_sort(records, {}, &Record::time);
  std::map<std::uint32_t, Mappings> processes;
  Tally tally;
  for (const Record& record : records) {
    Mappings& mappings = processes[record.process];
    switch (record.kind) {
      case Record::kSample:
        count_sample(mappings, record.address, tally);
        break;
      case Record::kKernelSample:
        ++tally["[kernel]"][0];
        break;
      case Record::kMapping:
        mappings.push_back(&record);
        break;
      case Record::kFork:
        if (record.parent != record.process) mappings = processes[record.parent];
        break;
      case Record::kExec:
        mappings.clear();
        break;
    }
  }
  return tally;
}

}  // namespace counters::profile
