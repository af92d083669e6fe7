#include "experiments/builds/machine_code.hpp"

#include <fcntl.h>
#include <gelf.h>

#include <fstream>
#include <memory>
#include <set>
#include <sstream>

#include <fmt/ranges.h>
#include <boost/algorithm/string/erase.hpp>

#include "base/descriptor.hpp"
#include "base/failure.hpp"
#include "proto/foreign_runs.hpp"

namespace counters::experiments {
namespace {

struct LoadedSections {
  std::string digest;
  std::uint64_t code_bytes = 0;
  std::vector<std::string> libraries, library_folders;
};

constexpr std::string_view kByproducts[] = {".o",  ".a",   ".d",   ".s",   ".i",    ".ii",
                                            ".su", ".map", ".dwo", ".dwp", ".debug"};

void read_dynamic(Elf* elf, Elf_Scn* section, std::size_t strings, LoadedSections& loaded) {
  GElf_Dyn entry;
  for (int index = 0; gelf_getdyn(elf_getdata(section, nullptr), index, &entry) != nullptr;
       ++index) {
    const bool is_path = entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH;
    const char* text =
        is_path || entry.d_tag == DT_NEEDED ? elf_strptr(elf, strings, entry.d_un.d_val) : nullptr;
    std::istringstream items(text != nullptr ? text : "");
    for (std::string item; std::getline(items, item, ':');) {
      (is_path ? loaded.library_folders : loaded.libraries).push_back(item);
    }
  }
}

/// Empty unless `file` is an ELF program or shared library with executable sections. The digest
/// leaves out each occurrence of `ignored`.
std::optional<LoadedSections> read_sections(const std::filesystem::path& file,
                                            const std::string& ignored = "") {
  elf_version(EV_CURRENT);
  const Descriptor descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(
      elf_begin(descriptor.get(), ELF_C_READ, nullptr), elf_end);
  GElf_Ehdr header;
  if (!elf || gelf_getehdr(elf.get(), &header) == nullptr || header.e_type == ET_REL)
    return std::nullopt;
  LoadedSections loaded{std::to_string(header.e_entry)};
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr about;
    if (gelf_getshdr(section, &about) == nullptr) return std::nullopt;
    if ((about.sh_flags & SHF_ALLOC) == 0 || about.sh_type == SHT_NOTE) continue;
    if (about.sh_type == SHT_DYNAMIC) read_dynamic(elf.get(), section, about.sh_link, loaded);
    if ((about.sh_flags & SHF_EXECINSTR) != 0) loaded.code_bytes += about.sh_size;
    loaded.digest += fmt::format(" {} {} ", about.sh_addr, about.sh_size);
    const Elf_Data* data = elf_rawdata(section, nullptr);
    if (data != nullptr && data->d_buf != nullptr) {
      std::string bytes(static_cast<const char*>(data->d_buf), data->d_size);
      if (!ignored.empty()) boost::erase_all(bytes, ignored);
      loaded.digest += id_from(bytes);
    }
  }
  return loaded.code_bytes > 0 ? std::optional(loaded) : std::nullopt;
}

/// A digest of the libraries of `program` that a build may have made: those found in its RPATH or
/// RUNPATH, in `library_path`, or in the current folder.
std::string digest_of_libraries(const LoadedSections& program, const std::string& library_path) {
  std::vector<std::string> folders = program.library_folders;
  std::istringstream more(library_path + ":.");
  for (std::string folder; std::getline(more, folder, ':');) folders.push_back(folder);
  std::string digests;
  for (const std::string& library : program.libraries) {
    for (const std::filesystem::path folder : folders) {
      if (const auto loaded = read_sections(folder / library)) digests += loaded->digest;
    }
  }
  return digests;
}

}  // namespace

std::string digest_of_bytes(const std::filesystem::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return id_from(bytes.str());
}

std::optional<std::string> digest_of_tree_code(const std::filesystem::path& program,
                                               const std::filesystem::path& tree) {
  const std::optional<LoadedSections> own = read_sections(program, tree);
  if (!own) return std::nullopt;
  std::set<std::string> digests{own->digest};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(tree)) {
    const bool is_library = entry.is_regular_file() &&
                            entry.path().filename().string().find(".so") != std::string::npos;
    if (const auto loaded = is_library ? read_sections(entry.path(), tree) : std::nullopt)
      digests.insert(loaded->digest);
  }
  return id_from(fmt::format("{}", fmt::join(digests, " ")));
}

MachineCode read_machine_code(const std::filesystem::path& product,
                              const std::string& library_path) {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(product.parent_path())) {
    if (entry.is_regular_file()) files.insert(entry.path());
  }
  MachineCode code;
  std::string digests;
  for (const std::filesystem::path& file : files) {
    const std::optional<LoadedSections> loaded = read_sections(file);
    const bool is_product = file == product || file.string().starts_with(product.string() + "/");
    if (!is_product && std::ranges::count(kByproducts, file.extension().string()) > 0) continue;
    if (loaded) digests += digest_of_libraries(*loaded, library_path);
    digests += file.lexically_relative(product).string() +
               (loaded ? loaded->digest : digest_of_bytes(file));
    if (!is_product) continue;
    code.file_bytes += file_size(file);
    if (loaded) code.code_bytes = code.code_bytes.value_or(0) + loaded->code_bytes;
  }
  code.digest = id_from(digests);
  return code;
}

}  // namespace counters::experiments
