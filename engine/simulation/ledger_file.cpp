#include "engine/simulation/ledger_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <span>

#include "base/failure.hpp"
#include "proto/metrics.hpp"

namespace counters::engine {
namespace {

using translator::AddressLedger, translator::Ledger, translator::Obstacle;

const char* describe(Obstacle obstacle) {
  switch (obstacle) {
    case Obstacle::kOldSystem:
      return "the translator needs Linux 5.9, and a processor with FSGSBASE";
    case Obstacle::kNoMemory:
      return "the translator ran out of memory; raise the command's limits";
    case Obstacle::kUnknownInstruction:
      return "the program has an instruction that the translator does not know";
    case Obstacle::kUnsupportedTransfer:
      return "the program uses 32-bit code, a legacy system call or a hardware transaction, which "
             "the translator cannot follow";
    case Obstacle::kUsesGs:
      return "the program uses the gs register, which the translator needs";
    case Obstacle::kTraces:
      return "the program uses ptrace (as LeakSanitizer does), single-steps or writes to "
             "/proc/self/mem, and would meet the translator";
    case Obstacle::kTooManyThreads:
      return "the command has more than 16384 threads at once";
    case Obstacle::kTooManyBlocks:
      return "the command executes more than 16 million different blocks of code";
    default:
      return "the translator crashed, or the program overwrote it; please report this";
  }
}

}  // namespace

LedgerFile::LedgerFile(bool by_address)
    : bytes_(sizeof(Ledger) + (by_address ? sizeof(AddressLedger) : 0)),
      file_(memfd_create("ledger", MFD_CLOEXEC)) {
  const bool is_made = write(file_.get(), &Ledger::kSignature, sizeof Ledger::kSignature) > 0 &&
                       ftruncate(file_.get(), static_cast<off_t>(bytes_)) == 0;
  void* memory =
      is_made ? mmap(nullptr, bytes_, PROT_READ, MAP_SHARED, file_.get(), 0) : MAP_FAILED;
  if (memory == MAP_FAILED)
    throw Failure(Failure::kWorkload, "no memory for the translator's counts: {}",
                  errno_text(errno));
  ledger_ = static_cast<const Ledger*>(memory);
}

LedgerFile::~LedgerFile() { munmap(const_cast<Ledger*>(ledger_), bytes_); }

std::string LedgerFile::path() const {
  // It lies on the program's stack, where its length would move the program's counts a little.
  return fmt::format("{:/>32}", fmt::format("/proc/{}/fd/{}", getpid(), file_.get()));
}

bool LedgerFile::was_opened() const {
  return ledger_->used_tallies > 0 || ledger_->obstacle != Obstacle::kNone;
}

Simulation LedgerFile::read() const {
  if (ledger_->obstacle != Obstacle::kNone) return {describe(ledger_->obstacle)};
  if (ledger_->unfollowed_programs != 0) {
    return {
        "it executes a program that the translator cannot follow: one that is set-uid, 32-bit or "
        "unreadable, or that runs as another user or in a sandbox"};
  }
  if (ledger_->starting_programs != 0)
    return {
        "a process was killed as it started, or the translator could not start in it; wait for all "
        "children"};
  Simulation total{.tool = kTranslator, .branches = 0, .allocations = 0, .max_stack = 0};
  bool has_switched_stacks = false;
  for (const translator::Tally& tally :
       std::span(ledger_->tallies, std::min(ledger_->used_tallies.load(), Ledger::kTallies))) {
    total.instructions += tally.instructions();
    *total.branches += tally.branches();
    *total.allocations += tally.allocations;
    total.max_stack = std::max(*total.max_stack, tally.deepest_stack());
    has_switched_stacks = has_switched_stacks || tally.left_its_stack();
  }
  if (has_switched_stacks) total.max_stack.reset();
  if (ledger_->misses_allocations) total.allocations.reset();
  if (bytes_ > sizeof(Ledger)) add_by_address(total);
  return total;
}

void LedgerFile::add_by_address(Simulation& total) const {
  const auto& ledger = *reinterpret_cast<const AddressLedger*>(ledger_ + 1);
  const std::string_view names(ledger.names, sizeof ledger.names);
  std::map<std::uint32_t, std::map<std::uint64_t, std::uint64_t>*> modules;
  for (const translator::BlockRecord& record :
       std::span(ledger.records, std::min(ledger.used_records.load(), AddressLedger::kRecords))) {
    if (record.executions == 0) continue;
    auto*& costs = modules[record.module];
    if (costs == nullptr) {
      const std::string_view name =
          names.substr(std::min<std::size_t>(record.module, names.size()));
      costs = &total.by_address[std::string(name.substr(0, name.find('\0')))];
    }
    std::uint64_t address = record.address;
    for (const std::uint8_t length : record.lengths) {
      if (length == 0) break;
      (*costs)[address] += record.executions;
      address += length;
    }
  }
  for (auto& [path, costs] : total.by_address)
    std::erase_if(costs, [](const auto& each) { return each.second == 0; });
}

}  // namespace counters::engine
