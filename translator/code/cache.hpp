// Holds the translated code, and the links between its pieces. Other threads execute that code
// while it is changed, so each change is one store. Use it under the process's lock, except where
// noted.
#pragma once

#include <optional>
#include <vector>

#include "translator/code/code_index.hpp"
#include "translator/code/emitter.hpp"
#include "translator/program/code_origin.hpp"

namespace counters::translator {

class Cache {
 public:
  /// No trace's code is longer, nor its stubs or constants.
  static constexpr std::size_t kLongestTrace = 60 << 10;

  /// `leave` is the routine that leaves the cache.
  explicit Cache(Address leave) : leave_(leave) {}
  /// Must come before any other use. False if there is no memory.
  bool allocate();

  Emitter hot;        ///< For traces.
  Emitter cold;       ///< For code that seldom runs.
  Emitter constants;  ///< For data that the code reads.

  // These two need no lock in a thread that is stopped inside the cache.
  bool contains(Address code) const;
  /// Null for code that belongs to no trace.
  const Trace* trace_at(Address code) const;

  /// 0 if there is none.
  Address translation_of(Key key) const;
  /// The code that sets rcx and leaves. The caller saves r11, and sets it.
  Address exit_for(Exit exit) const { return exits_[static_cast<int>(exit)]; }
  /// The entry for the low 16 bits of a target, which are in rcx.
  Memory table_entry(Branch kind) const;

  // A trace is written between these two calls. Other threads cannot reach it before the second.
  void begin_trace(Address begin, const CodeOrigin& origin);
  void end_trace(Address end, std::span<const Mark> marks);

  /// The translation of `key` starts at hot.here(), in the trace that is being written.
  void define(Key key);
  /// Keeps the site pointing at the key's translation, whenever there is one.
  void link(JumpSite site, Key key);
  /// Writes code that an indirect branch of this kind reaches through its table. It goes on with
  /// the program's registers if the target is `address`, and to another such check if not.
  void write_check(Branch kind, Address address);
  bool has_check(Branch kind, Address address) const;

  /// Stops using the translations of any code in the range.
  void retire(Address begin, Address end);
  /// Afterwards every thread soon leaves the cache.
  void retire_all();

  bool is_full() const;
  /// Requires that no thread is in the cache.
  void clear();

 private:
  static constexpr std::size_t kBuckets = 1 << 16;
  struct Tables {
    Address code[kBranchKinds][kBuckets];
    Check* checks[kBranchKinds][kBuckets];
  };

  void point_links(Target& target, Address code);
  void chain(Check& check);
  void unchain(const Check& check);
  void retire(Trace& trace);

  Address leave_, start_ = 0;
  Tables* tables_ = nullptr;
  const Trace** traces_ = nullptr;  ///< In the order of their code.
  std::atomic<std::size_t> trace_count_ = 0;
  Address exits_[kExitKinds] = {}, misses_[kBranchKinds] = {};
  mutable std::optional<CodeIndex> index_;
  Trace* writing_ = nullptr;
  std::vector<std::pair<Target*, Address>> defined_;
};

}  // namespace counters::translator
