// A program or shared library, and the function at each of its addresses.
#pragma once

#include <deque>
#include <map>

#include "profile/symbols/symbols.hpp"

namespace counters::profile {

/// The contents of an ELF file and its debug file. Addresses are link-time addresses.
struct Layout {
  struct Segment {
    Range offsets;
    std::uint64_t address = 0;
  };
  int machine = 0;  ///< EM_NONE if the file could not be read.
  std::vector<Segment> segments;
  std::map<std::string, Range> code_sections;
  std::vector<std::uint64_t> unwind_starts;  ///< Function starts from the unwind table, sorted.
  std::vector<Symbol> symbols;
};

/// Returns an empty Layout if `path` is not a readable ELF file.
Layout read_layout(const std::string& path);

class Module {
 public:
  /// A path that does not start with a slash names code that is not backed by a file. All of such a
  /// module counts as one function.
  explicit Module(std::string path);
  Module(const Module&) = delete;

  const std::string& path() const { return path_; }
  const std::string& name() const { return name_; }
  bool is_file() const { return path_.starts_with('/'); }
  int machine() const { return layout_.machine; }
  /// References to these stay valid when function_at() adds more.
  const std::deque<Function>& functions() const { return functions_; }

  std::uint64_t address_at_offset(std::uint64_t offset) const;
  /// The function that contains `address`. If no symbol covers the address, adds a function that is
  /// named after the module and the offset.
  const Function& function_at(std::uint64_t address);

 private:
  const Function& add(Function function);
  Function unnamed_at(std::uint64_t address) const;

  std::string path_, name_;
  Layout layout_;
  std::deque<Function> functions_;
  std::map<std::uint64_t, std::pair<Range, const Function*>> by_start_;
};

}  // namespace counters::profile
