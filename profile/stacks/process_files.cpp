#include "profile/stacks/process_files.hpp"

#include <elf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "engine/host/system_files.hpp"

namespace counters::profile {
namespace {

constexpr std::string_view kDeleted = " (deleted)";

/// Those that have `permission`, which is one of the letters in /proc/PID/maps.
std::vector<Mapping> read_mappings(pid_t process, char permission) {
  std::vector<Mapping> mappings;
  std::ifstream listing(fmt::format("/proc/{}/maps", process));
  for (std::string line; std::getline(listing, line);) {
    Mapping mapping;
    std::string permissions, device;
    char dash = 0;
    std::istringstream fields(line);
    fields >> std::hex >> mapping.range.start >> dash >> mapping.range.end >> permissions >>
        mapping.offset >> device >> std::dec >> mapping.inode >> std::ws;
    std::getline(fields, mapping.path);
    if (permissions.find(permission) != std::string::npos) mappings.push_back(std::move(mapping));
  }
  return mappings;
}

/// As much as can be read.
std::string read_memory(pid_t task, std::uint64_t address, std::size_t size) {
  const Descriptor memory(open(fmt::format("/proc/{}/mem", task).c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes(size, '\0');
  const ssize_t count = pread(memory.get(), bytes.data(), size, static_cast<off_t>(address));
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

/// Puts the mapped parts of a file together again. They hold its unwind table and its exported
/// symbols, but not its section headers.
OpenedFile copy_from_memory(pid_t process, const Mapping& of) {
  OpenedFile copy{Descriptor(memfd_create("module", MFD_CLOEXEC)), of.path};
  for (const Mapping& part : read_mappings(process, 'r')) {
    if (part.inode != of.inode || part.path != of.path) continue;
    std::string bytes = read_memory(process, part.range.start, part.range.end - part.range.start);
    if (part.offset == 0 && bytes.size() >= sizeof(Elf64_Ehdr)) {
      if (copy.base == 0) copy.base = part.range.start;
      Elf64_Ehdr header;
      memcpy(&header, bytes.data(), sizeof header);
      header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
      memcpy(bytes.data(), &header, sizeof header);
    }
    if (pwrite(copy.descriptor.get(), bytes.data(), bytes.size(), off_t(part.offset)) < 0) break;
  }
  return copy;
}

/// Without a descriptor unless `path` is a regular file, and has the inode if one is given.
OpenedFile open_regular(const std::string& path, std::optional<std::uint64_t> inode) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_ino != inode.value_or(status.st_ino)) {
    return {};
  }
  return {Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)), path};
}

OpenedFile open_mapped(pid_t process, const Mapping& mapping, const std::string& path) {
  const std::string folder = fmt::format("/proc/{}/", process);
  const std::string inside = folder + "root" + path;
  std::error_code gone;
  const bool is_ours = std::filesystem::equivalent(inside, path, gone);
  const std::string seen =
      is_ours || !std::filesystem::exists(folder + "root", gone) ? path : inside;
  // Only root may follow the links in map_files.
  for (const std::string& each :
       {seen, folder + "exe",
        fmt::format("{}map_files/{:x}-{:x}", folder, mapping.range.start, mapping.range.end)}) {
    if (OpenedFile file = open_regular(each, mapping.inode); file.descriptor) return file;
  }
  // An overlay file system may give stat another inode than the one that is mapped.
  OpenedFile file = path == mapping.path ? open_regular(seen, std::nullopt) : OpenedFile();
  return file.descriptor ? std::move(file) : copy_from_memory(process, mapping);
}

}  // namespace

std::vector<Mapping> read_code_mappings(pid_t process) { return read_mappings(process, 'x'); }

Module& open_module(pid_t process, const Mapping& mapping, Modules& modules) {
  std::string path = mapping.path;
  // Every process has the same vDSO.
  if (path == "[vdso]") return modules.of_file(path, copy_from_memory(getpid(), mapping));
  if (path.ends_with(kDeleted)) path.resize(path.size() - kDeleted.size());
  OpenedFile file = open_mapped(process, mapping, path);
  // A short process may be over, and its file overwritten, before its records are read.
  struct stat status {};
  fstat(file.descriptor.get(), &status);
  const std::chrono::system_clock::time_point written(
      std::chrono::seconds(status.st_mtim.tv_sec) +
      std::chrono::nanoseconds(status.st_mtim.tv_nsec));
  if (file.base == 0 && written > mapping.time && written <= std::chrono::system_clock::now())
    return modules.named(path);
  return modules.of_file(path, std::move(file));
}

std::optional<Snapshot> snapshot_of_sleeper(pid_t thread) {
  // The line has a system call with its arguments, and ends in the two registers.
  const std::string file = fmt::format("/proc/{}/syscall", thread);
  const std::string line = engine::read_text(file).value_or("");
  std::istringstream fields(line);
  std::vector<std::uint64_t> numbers;
  for (std::uint64_t number = 0; fields >> std::hex >> number;) numbers.push_back(number);
  if (numbers.size() < 3) return std::nullopt;
  Snapshot snapshot;
  snapshot.registers[kProgramCounter] = numbers.back();
  snapshot.registers[kStackPointer] = numbers[numbers.size() - 2];
  snapshot.stack = read_memory(thread, snapshot.registers[kStackPointer], kStackBytes);
  if (snapshot.stack.empty() || engine::read_text(file) != line) return std::nullopt;
  return snapshot;
}

}  // namespace counters::profile
