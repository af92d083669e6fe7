#include "translator/program/handover.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <cstring>

#include "translator/disguise.hpp"

namespace counters::translator {
namespace {

/// Its value is the fields of a Handover, a line each. The name comes last, and may hold anything.
constexpr std::string_view kHandoverPrefix = "COUNTERS_TRANSLATOR_HANDOVER=";

/// Always of the same length, since the strings' addresses move the program's counts a little.
std::string fixed_width(std::size_t number) {
  constexpr std::size_t kDigits = 10;
  const std::string digits = std::to_string(number);
  return std::string(kDigits - digits.size(), '0') + digits;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

template <class Number>
void take_number(std::string_view& text, Number& number) {
  const std::string_view line = take_line(text);
  std::from_chars(line.begin(), line.end(), number);
}

bool is_allowed(int folder, const std::string& path, int access) {
  return system_call(SYS_faccessat, folder, path.c_str(), access) == 0;
}

/// Not open if the kernel would refuse to execute the file, or would give it privileges. The
/// descriptor stays open across an exec.
File open_executable(int folder, const std::string& path, int flags) {
  struct stat status {};
  if (system_call(SYS_newfstatat, folder, path.c_str(), &status, flags) != 0 ||
      !S_ISREG(status.st_mode) || !is_allowed(folder, path, X_OK)) {
    return File();
  }
  File file(system_call(SYS_openat, folder, path.c_str(), O_RDONLY));
  const bool changes_user =
      (status.st_mode & S_ISUID) != 0 && status.st_uid != system_call(SYS_geteuid);
  const bool changes_group =
      (status.st_mode & S_ISGID) != 0 && status.st_gid != system_call(SYS_getegid);
  const bool has_capabilities =
      system_call(SYS_fgetxattr, file.get(), "security.capability", nullptr, 0) > 0;
  return changes_user || changes_group || has_capabilities ? File() : std::move(file);
}

/// The interpreter of a #! line, and its argument if it has one. Empty for another kind of file.
std::vector<std::string> read_interpreter_line(const File& file) {
  constexpr std::string_view kBlanks = " \t";
  char start[256] = {};  // The kernel reads one byte less.
  system_call(SYS_pread64, file.get(), start, sizeof start - 1, 0);
  std::string_view text = start;
  if (!text.starts_with("#!")) return {};
  std::string_view line = take_line(text).substr(2);
  line = line.substr(0, line.find_last_not_of(kBlanks) + 1);
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(kBlanks)));
  const std::size_t gap = line.find_first_of(kBlanks);
  if (gap == line.npos) return {std::string(line)};
  return {std::string(line.substr(0, gap)),
          std::string(line.substr(line.find_first_not_of(kBlanks, gap)))};
}

/// The ELF file that would run. For a script, the arguments change as the kernel would change them.
File find_program(ExecRequest& request, const std::string& name) {
  constexpr int kMostInterpreters = 4;
  File file =
      request.path.empty() && (request.flags & AT_EMPTY_PATH) != 0
          ? open_executable(AT_FDCWD, "/proc/thread-self/fd/" + std::to_string(request.folder), 0)
          : open_executable(request.folder, request.real_path.value_or(request.path),
                            request.flags);
  if (request.arguments.empty()) request.arguments.emplace_back();
  std::string script = name;
  for (int depth = 0; depth < kMostInterpreters; ++depth) {
    const std::vector<std::string> line = read_interpreter_line(file);
    if (line.empty()) break;
    request.arguments.front() = std::exchange(script, line.front());
    request.arguments.insert(request.arguments.begin(), line.begin(), line.end());
    file = open_executable(AT_FDCWD, line.front(), 0);
  }
  const ElfFile elf(file.get());
  const bool is_loadable =
      elf && (elf.interpreter().empty() || is_allowed(AT_FDCWD, elf.interpreter(), R_OK | X_OK));
  return is_loadable ? std::move(file) : File();
}

std::string name_of(const ExecRequest& request) {
  if (request.folder == AT_FDCWD || request.path.starts_with('/')) return request.path;
  return "/dev/fd/" + std::to_string(request.folder) + (request.path.empty() ? "" : "/") +
         request.path;
}

}  // namespace

std::optional<Handover> receive_handover(StartingStack& stack) {
  if (stack.environment.empty()) return std::nullopt;
  char* const variable = pointer_to<char>(stack.environment.back());
  std::string_view text = variable;
  if (!text.starts_with(kHandoverPrefix)) return std::nullopt;
  text.remove_prefix(kHandoverPrefix.size());
  Handover handover{std::string(take_line(text)), std::string(take_line(text))};
  take_number(text, handover.tally);
  take_number(text, handover.program);
  handover.name = text;
  std::memset(variable, 0, std::strlen(variable));  // So that /proc does not show it.
  stack.environment.pop_back();
  for (const Address each : stack.environment) undisguise(pointer_to<char>(each));
  return handover;
}

bool PreparedExec::prepare(ExecRequest request, Handover handover) {
  const std::string name = name_of(request);
  // After a chroot or a change of user, they may be out of reach.
  if (!is_allowed(AT_FDCWD, handover.translator, X_OK) ||
      !is_allowed(AT_FDCWD, handover.ledger, R_OK | W_OK))
    return false;
  File program = find_program(request, name);
  // The link in /proc to another process's program leads to the translator.
  if (!program || path_of(program.get()) == handover.translator) return false;
  program_ = program.release();
  std::ranges::for_each(request.environment, disguise);
  request.environment.push_back(std::string(kHandoverPrefix) + handover.translator + '\n' +
                                handover.ledger + '\n' + fixed_width(handover.tally) + '\n' +
                                fixed_width(program_) + '\n' + name);
  translator_ = std::move(handover.translator);
  argument_count_ = request.arguments.size();
  strings_ = std::move(request.arguments);
  std::ranges::move(request.environment, std::back_inserter(strings_));
  pointers_.clear();
  for (const std::string& each : strings_) pointers_.push_back(each.c_str());
  pointers_.insert(pointers_.begin() + static_cast<std::ptrdiff_t>(argument_count_), nullptr);
  pointers_.push_back(nullptr);
  return true;
}

SystemCall PreparedExec::call() const {
  return {SYS_execve,
          {to_word(translator_.c_str()), to_word(pointers_.data()),
           to_word(&pointers_[argument_count_ + 1])}};
}

void PreparedExec::close_program() const { system_call(SYS_close, program_); }

}  // namespace counters::translator
