#include "profile/symbols/elf_file.hpp"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

namespace counters::profile {
namespace {

constexpr Dwfl_Callbacks kCallbacks{.find_elf = dwfl_build_id_find_elf,
                                    .find_debuginfo = dwfl_standard_find_debuginfo,
                                    .section_address = dwfl_offline_section_address};

}  // namespace

ElfFile::ElfFile(OpenedFile file)
    : file_(std::move(file)), session_(dwfl_begin(&kCallbacks), dwfl_end) {}

std::unique_ptr<ElfFile> ElfFile::open(OpenedFile file) {
  Descriptor lent(fcntl(file.descriptor.get(), F_DUPFD_CLOEXEC, 0));
  std::unique_ptr<ElfFile> self(new ElfFile(std::move(file)));
  Dwfl* const session = self->session_.get();
  if (!lent || session == nullptr) return nullptr;
  self->module_ =
      dwfl_report_elf(session, "", self->file_.path.c_str(), lent.get(), self->file_.base, true);
  if (self->module_ == nullptr) return nullptr;
  lent.release();  // The session has taken it.
  if (dwfl_report_end(session, nullptr, nullptr) != 0) return nullptr;
  self->elf_ = dwfl_module_getelf(self->module_, &self->bias_);
  GElf_Ehdr header;
  if (self->elf_ == nullptr || gelf_getehdr(self->elf_, &header) == nullptr) return nullptr;
  self->machine_ = header.e_machine;
  self->entry_ = header.e_entry;
  self->is_go_ = !self->section(".go.buildinfo").empty();
  GElf_Phdr segment;
  for (int index = 0; gelf_getphdr(self->elf_, index, &segment) != nullptr; ++index) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    self->segments_.push_back(
        {{segment.p_offset, segment.p_offset + segment.p_filesz}, segment.p_vaddr});
  }
  return self;
}

std::string_view ElfFile::section(std::string_view name) const {
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf_, &names) != 0) return {};
  GElf_Shdr header;
  for (Elf_Scn* each = nullptr; (each = elf_nextscn(elf_, each)) != nullptr;) {
    const char* own =
        gelf_getshdr(each, &header) != nullptr ? elf_strptr(elf_, names, header.sh_name) : nullptr;
    const Elf_Data* data = own != nullptr && own == name ? elf_rawdata(each, nullptr) : nullptr;
    if (data != nullptr && data->d_buf != nullptr)
      return {static_cast<const char*>(data->d_buf), data->d_size};
  }
  return {};
}

std::uint64_t ElfFile::address_at_offset(std::uint64_t offset) const {
  for (const Segment& segment : segments_) {
    if (segment.offsets.holds(offset)) return offset - segment.offsets.start + segment.address;
  }
  return offset;
}

std::string ElfFile::identity(bool trusts_build_id) const {
  std::size_t size = 0;
  const char* contents = elf_rawfile(elf_, &size);
  const unsigned char* id = nullptr;
  GElf_Addr place = 0;
  const int length = dwfl_module_build_id(module_, &id, &place);
  if (trusts_build_id && length > 0) return std::string(id, id + length) + std::to_string(size);
  return std::to_string(std::hash<std::string_view>()({contents, size}));
}

std::string ElfFile::readable_path() const {
  const std::string held = fmt::format("/proc/{}/fd/{}", getpid(), descriptor());
  std::error_code gone;
  return std::filesystem::equivalent(held, file_.path, gone) ? file_.path : held;
}

}  // namespace counters::profile
