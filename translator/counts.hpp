// A translated process's side of the ledger.
#pragma once

#include <optional>
#include <string>

#include "translator/ledger.hpp"

namespace counters::translator {

class Counts {
 public:
  /// Maps the ledger. Nothing if it cannot be opened.
  static std::optional<Counts> open(const std::string& path);

  Ledger& ledger() const { return *ledger_; }

  /// A tally for a new thread, which must then call own(). If none is left, that is reported, and
  /// the result is null.
  Tally* claim() const;
  void own(Tally& tally) const;
  void release(Tally& tally) const;
  std::size_t index_of(const Tally& tally) const { return &tally - ledger_->tallies; }

  bool are_by_address() const { return addresses_ != nullptr; }
  /// The number by which records name the module.
  std::uint32_t add_module(const std::string& path) const;
  /// Safe in a signal handler. If the ledger is full, that is reported, and the last record is
  /// returned again.
  BlockRecord& add_record(std::uint32_t module, Address address) const;

  /// Adds `executions` to one instruction. Safe in a signal handler.
  void correct(std::uint32_t module, Address address, int executions) const;

 private:
  Counts(Ledger* ledger, AddressLedger* addresses) : ledger_(ledger), addresses_(addresses) {}

  Ledger* ledger_;
  AddressLedger* addresses_;
};

/// Starts to follow a new stack, and keeps the depth of the one before.
void begin_stack(Tally& tally, Address floor, Address top);

}  // namespace counters::translator
