// An ELF file that is open in elfutils, which also finds its debug file.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/descriptor.hpp"
#include "profile/symbols/symbols.hpp"

struct Dwfl;
struct Dwfl_Module;
struct Elf;

namespace counters::profile {

/// A program or library that was opened, perhaps by another path than its own.
struct OpenedFile {
  Descriptor descriptor{-1};
  std::string path;  ///< A debug file is looked for beside this.
  /// For a copy from a process's memory: where it lay, as the loader has relocated its tables.
  std::uint64_t base = 0;
};

/// Addresses are link-time addresses.
class ElfFile {
 public:
  /// Null if it is not a readable ELF file.
  static std::unique_ptr<ElfFile> open(OpenedFile file);

  Dwfl_Module* module() const { return module_; }
  Elf* elf() const { return elf_; }
  /// What the addresses of module() have in addition.
  std::uint64_t bias() const { return bias_; }
  int machine() const { return machine_; }
  std::uint64_t entry() const { return entry_; }
  /// Its contents as the file has them. Empty if there is no such section.
  std::string_view section(std::string_view name) const;
  bool is_go() const { return is_go_; }

  std::uint64_t address_at_offset(std::uint64_t offset) const;
  /// Equal for equal code: the build id and the size, or else a hash of the contents. Tools that
  /// edit a file leave its build id as it is.
  std::string identity(bool trusts_build_id) const;
  /// A path by which another process can read the file, even if it has been deleted.
  std::string readable_path() const;
  int descriptor() const { return file_.descriptor.get(); }

 private:
  struct Segment {
    Range offsets;
    std::uint64_t address = 0;
  };
  explicit ElfFile(OpenedFile file);

  OpenedFile file_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
  Elf* elf_ = nullptr;
  std::uint64_t bias_ = 0, entry_ = 0;
  int machine_ = 0;
  bool is_go_ = false;
  std::vector<Segment> segments_;
};

}  // namespace counters::profile
