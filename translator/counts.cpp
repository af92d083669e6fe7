#include "translator/counts.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "translator/host/system.hpp"

namespace counters::translator {
namespace {

/// The owner of a tally whose thread has not started yet.
constexpr std::int32_t kUnborn = -1;

}  // namespace

std::optional<Counts> Counts::open(const std::string& path) {
  const File file(system_call(SYS_open, path.c_str(), O_RDWR | O_CLOEXEC));
  const long bytes = system_call(SYS_lseek, file.get(), 0, SEEK_END);
  std::uint64_t signature = 0;
  system_call(SYS_pread64, file.get(), &signature, sizeof signature, offsetof(Ledger, signature));
  if (signature != Ledger::kSignature || bytes < static_cast<long>(sizeof(Ledger)))
    return std::nullopt;
  const long start =
      system_call(SYS_mmap, 0, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (is_error(start)) return std::nullopt;
  system_call(SYS_madvise, start, bytes, MADV_DONTDUMP);
  const bool by_address = bytes >= static_cast<long>(sizeof(Ledger) + sizeof(AddressLedger));
  return Counts(pointer_to<Ledger>(start),
                by_address ? pointer_to<AddressLedger>(start + sizeof(Ledger)) : nullptr);
}

Tally* Counts::claim() const {
  // A thread that was killed never releases its tally. Look for such ones only if none is free.
  for (const bool takes_from_the_dead : {false, true}) {
    for (std::uint32_t index = 0; index < Ledger::kTallies; ++index) {
      std::int32_t owner = ledger_->owners[index];
      const bool is_free = owner == 0 || (takes_from_the_dead && owner != kUnborn &&
                                          system_call(SYS_tkill, owner, 0) == -ESRCH);
      if (!is_free || !ledger_->owners[index].compare_exchange_strong(owner, kUnborn)) continue;
      std::uint32_t used = ledger_->used_tallies;
      while (used <= index && !ledger_->used_tallies.compare_exchange_weak(used, index + 1))
        continue;
      return &ledger_->tallies[index];
    }
  }
  ledger_->report(Obstacle::kTooManyThreads);
  return nullptr;
}

void Counts::own(Tally& tally) const {
  ledger_->owners[index_of(tally)] = static_cast<std::int32_t>(system_call(SYS_gettid));
}

void Counts::release(Tally& tally) const { ledger_->owners[index_of(tally)] = 0; }

std::uint32_t Counts::add_module(const std::string& path) const {
  const auto bytes = static_cast<std::uint32_t>(path.size() + 2);
  const std::uint32_t start = addresses_->used_name_bytes.fetch_add(bytes);
  if (start > AddressLedger::kNameBytes - bytes) {
    ledger_->report(Obstacle::kTooManyBlocks);
    return 0;
  }
  path.copy(&addresses_->names[start + 1], path.size());
  return start + 1;
}

BlockRecord& Counts::add_record(std::uint32_t module, Address address) const {
  std::uint32_t index = addresses_->used_records++;
  if (index >= AddressLedger::kRecords) {
    ledger_->report(Obstacle::kTooManyBlocks);
    index = AddressLedger::kRecords - 1;
  }
  BlockRecord& record = addresses_->records[index];
  record.module = module;
  record.address = address;
  return record;
}

void Counts::correct(std::uint32_t module, Address address, int executions) const {
  BlockRecord& record = add_record(module, address);
  record.lengths[0] = 1;  // Only the start of an instruction matters.
  record.executions = executions;
}

void begin_stack(Tally& tally, Address floor, Address top) {
  tally.has_switched_stacks = tally.left_its_stack();
  tally.earlier_stack = tally.deepest_stack();
  tally.stack_floor = floor;
  tally.stack_top = tally.stack_low = top;
}

}  // namespace counters::translator
