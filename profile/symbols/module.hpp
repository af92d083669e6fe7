// A program, a shared library or generated code, and the function at each of its addresses.
#pragma once

#include <deque>
#include <map>
#include <unordered_set>

#include "profile/symbols/layout.hpp"
#include "profile/symbols/source_index.hpp"

namespace counters::profile {

using Stems = std::unordered_set<std::string_view>;  ///< See stem_of.

class Module {
 public:
  /// A file's path starts with a slash, and `file` is null if it could not be read. Any other
  /// `path` names code that is in no file.
  explicit Module(std::string path, std::unique_ptr<ElfFile> file = nullptr);
  Module(const Module&) = delete;

  const std::string& path() const { return path_; }
  const std::string& name() const { return name_; }
  bool is_file() const { return path_.starts_with('/'); }
  const ElfFile* file() const { return file_.get(); }

  /// A file's functions are made in two steps, so that only those of interest are demangled. First
  /// add the stems of every address that will be asked for, in all modules. Then make the
  /// functions.
  void add_stems(std::uint64_t address, Stems& stems);
  void make_functions(const Stems& stems);
  /// References to these stay valid when function_at() adds more.
  const std::deque<Function>& functions() const { return functions_; }

  /// The function that contains `address`. If no symbol covers the address, adds a function that is
  /// named after the module, and for a file also after the offset.
  const Function& function_at(std::uint64_t address);
  /// Outermost first, and never empty.
  std::vector<SourceFrame> source_at(std::uint64_t address);

  /// For generated code, which has names but no lasting addresses: one that stands for `name`.
  std::uint64_t address_of_name(const std::string& name);

 private:
  const Function& add(Function function);
  Function unnamed_at(std::uint64_t address) const;

  std::string path_, name_;
  std::unique_ptr<ElfFile> file_;
  std::optional<Layout> layout_;
  std::optional<SourceIndex> sources_;
  std::deque<Function> functions_;
  std::map<std::uint64_t, std::pair<Range, const Function*>> by_start_;
  std::map<std::string, std::uint64_t> generated_;
};

}  // namespace counters::profile
