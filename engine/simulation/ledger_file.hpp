// The engine's side of the memory in which counters-translator counts one execution.
#pragma once

#include "base/descriptor.hpp"
#include "engine/simulation/simulation_result.hpp"
#include "translator/ledger.hpp"

namespace counters::engine {

class LedgerFile {
 public:
  /// Throws Failure.
  explicit LedgerFile(bool by_address);
  LedgerFile(const LedgerFile&) = delete;
  ~LedgerFile();

  /// By which other processes of this user open it. It always has the same length.
  std::string path() const;
  /// False if the translator failed before it had opened the ledger.
  bool was_opened() const;
  /// The totals of all threads, which must have ended.
  Simulation read() const;

 private:
  void add_by_address(Simulation& total) const;

  std::size_t bytes_;
  Descriptor file_;
  const translator::Ledger* ledger_;
};

}  // namespace counters::engine
