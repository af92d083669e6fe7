// Identifies a build's product by the parts that can affect its execution.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace counters::experiments {

struct MachineCode {
  /// Equal for products whose loaded sections are equal, even if their symbols, debug information
  /// or build ids differ. The digest also covers the files beside the product, and the libraries
  /// that it needs from its RPATH or RUNPATH, its LD_LIBRARY_PATH or the current folder.
  std::string digest;
  std::uint64_t file_bytes = 0;
  /// The size of the executable sections. Empty if the product is not ELF.
  std::optional<std::uint64_t> code_bytes;
};

/// `product` is a file or a folder, and its parent folder must hold only this build's output.
/// `library_path` is the LD_LIBRARY_PATH that the product runs with.
MachineCode read_machine_code(const std::filesystem::path& product,
                              const std::string& library_path);

/// The same digest for a program that was built in the folder `tree`, and for all shared libraries
/// there. The tree's own path does not count. Empty if the program is not ELF.
std::optional<std::string> digest_of_tree_code(const std::filesystem::path& program,
                                               const std::filesystem::path& tree);

std::string digest_of_bytes(const std::filesystem::path& file);

}  // namespace counters::experiments
