// What a build made, as far as its execution can tell.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace counters::experiments {

struct MachineCode {
  /// Equal for products whose loaded sections are, whatever their symbols, debug information and
  /// build id. It takes in the files beside the product, and the libraries that it names a path to.
  std::string digest;
  std::uint64_t file_bytes = 0;
  std::optional<std::uint64_t> code_bytes;  ///< Of the executable sections, if it is ELF.
};

/// `product` is a file or a folder, in a folder of its own. `library_path` is its LD_LIBRARY_PATH.
MachineCode read_machine_code(const std::filesystem::path& product,
                              const std::string& library_path);

}  // namespace counters::experiments
