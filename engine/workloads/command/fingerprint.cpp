#include "engine/workloads/command/fingerprint.hpp"

#include <sys/stat.h>

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <fstream>
#include <sstream>

#include "engine/host/system_files.hpp"
#include "engine/process/tool.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"

namespace counters::engine {
namespace {

/// Hashes the contents of files while that is quick, and takes the size and time of the rest.
class FileHasher {
 public:
  std::string describe(const Path& file) {
    struct stat status {};
    if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "-";
    // Files in /proc and /sys have no size, and reading some of them blocks.
    if (status.st_size == 0) return "0";
    if (status.st_size > bytes_left_ || is_of_system(file)) {
      return fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    }
    bytes_left_ -= status.st_size;
    std::string bytes(status.st_size, '\0');
    std::ifstream(file, std::ios::binary).read(bytes.data(), status.st_size);
    return fmt::format("{} {}", status.st_size, std::hash<std::string>()(bytes));
  }

 private:
  off_t bytes_left_ = 32 << 20;
};

/// An interpreter is found through PATH, lies among the system's programs, or is linked to.
bool is_own_machine_code(const Launch& launch) {
  const Path program = Path(launch.directory) / launch.program;
  std::string magic(4, '\0');
  std::ifstream(program, std::ios::binary).read(magic.data(), std::ssize(magic));
  std::error_code error;
  const Path real = canonical(program, error);
  const bool is_in_folder =
      real.string().starts_with(canonical(Path(launch.directory), error).string() + "/");
  const bool is_named =
      launch.arguments.front().find('/') != std::string::npos && !is_symlink(program, error);
  return magic == "\177ELF" && (is_in_folder || (is_named && !is_of_system(real)));
}

/// As the loader finds them. Its lines read `libm.so.6 => /lib/libm.so.6 (0x7f...)`.
std::vector<Path> libraries_of(const Path& program, const Launch& launch) {
  const std::string search = find_variable(launch.environment, "LD_LIBRARY_PATH").value_or("");
  const std::optional<ToolAnswer> answer =
      ask_tool({"env", "-C", launch.directory, "LD_LIBRARY_PATH=" + search, "ldd", program});
  std::vector<Path> libraries;
  std::istringstream lines(answer ? answer->output : "");
  for (std::string line; std::getline(lines, line);) {
    const std::size_t arrow = line.find(" => ");
    const std::size_t first = arrow == std::string::npos ? 1 : arrow + 4;
    if (line.size() > first) libraries.emplace_back(line.substr(first, line.rfind(" (") - first));
  }
  return libraries;
}

}  // namespace

Fingerprint fingerprint_of(const Launch& launch, const v1::Command& side) {
  const Path folder = launch.directory;
  const Path program = folder / launch.program;
  Fingerprint fingerprint{.is_own_executable = is_own_machine_code(launch)};
  FileHasher files;
  std::string text = files.describe(program) + ' ' + files.describe(folder / launch.input);
  if (fingerprint.is_own_executable) {
    for (const Path& library : libraries_of(program, launch))
      text += ' ' + files.describe(folder / library);
  }
  for (const std::string& argument : launch.arguments) {
    // A file may also be named within an option, or within a line for a shell.
    std::vector<std::string> words;
    boost::split(words, argument, boost::is_any_of(" =<|;&'\""));
    if (words.size() > 1) words.push_back(argument);
    text += '\0' + argument;
    for (const std::string& word : words) text += ' ' + files.describe(folder / word);
  }
  for (const std::string& name : launch.chosen_variables) {
    text += '\0' + name + digest_of_variable(find_variable(launch.environment, name).value_or(""));
  }
  for (const std::string& variable : side.environment()) text += '\0' + variable;
  fingerprint.digest = id_from(text + '\0' + side.prepare().display()).substr(0, 16);
  return fingerprint;
}

std::string digest_of_variable(const std::string& value) {
  // A container may have no machine id.
  static const std::string key = [] {
    const std::string machine = read_text("/etc/machine-id").value_or("");
    return machine.size() >= 32 ? machine
                                : read_text("/proc/sys/kernel/random/boot_id").value_or("");
  }();
  // Few digits, so that a guess proves little even to someone who has the key.
  return fmt::format("{}{:.4}:{:.3}", kDigestPrefix, id_from("counters " + key),
                     key.empty() ? "" : id_from(key + value));
}

}  // namespace counters::engine
