#include "profile/runtimes/perf_map.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <sstream>

#include "engine/host/system_files.hpp"

namespace counters::profile {
namespace {

constexpr off_t kMostMapBytes = off_t{1} << 30;
constexpr std::size_t kLongestName = 1000;

std::vector<std::uint32_t> numbers_of(const std::string& status, std::string_view key) {
  std::istringstream fields(engine::find_field(status, key).value_or(""));
  return {std::istream_iterator<std::uint32_t>(fields), {}};
}

Descriptor open_folder(const std::string& path) {
  return Descriptor(open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
}

/// V8's log tells of its code only if the user asked for it, as with --prof.
bool is_wanted_log(const engine::Path& file) {
  std::ifstream log(file);
  for (std::string line; std::getline(log, line);) {
    if (line.starts_with("code-creation,") || line.starts_with("profiler,")) return true;
  }
  return false;
}

/// Removes a hexadecimal number and the blanks after it from the start of `line`.
std::optional<std::uint64_t> take_hex(std::string_view& line) {
  if (line.starts_with("0x")) line.remove_prefix(2);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), number, 16);
  line.remove_prefix(end - line.data());
  const std::size_t next = line.find_first_not_of(" \t");
  if (error != std::errc() || next == 0 || next == std::string_view::npos) return std::nullopt;
  line.remove_prefix(next);
  return number;
}

}  // namespace

PerfMap::PerfMap(pid_t process, std::chrono::system_clock::time_point started)
    : folder_(open_folder(fmt::format("/proc/{}/root/tmp", process))), started_(started) {
  std::error_code gone;
  working_folder_ = std::filesystem::read_symlink(fmt::format("/proc/{}/cwd", process), gone);
  words_ = engine::read_text(fmt::format("/proc/{}/cmdline", process)).value_or("");
  std::ranges::replace(words_, '\0', ' ');
  std::ifstream variables(fmt::format("/proc/{}/environ", process));
  for (std::string each; std::getline(variables, each, '\0');) environment_.push_back(each);
  if (!folder_) folder_ = open_folder("/tmp");
  const std::string status =
      engine::read_text(fmt::format("/proc/{}/status", process)).value_or("");
  const std::vector<std::uint32_t> ids = numbers_of(status, "NSpid");
  const std::vector<std::uint32_t> users = numbers_of(status, "Uid");
  own_id_ = ids.empty() ? process : static_cast<pid_t>(ids.back());
  user_ = users.empty() ? geteuid() : users.back();  // The last is the one that owns new files.
  name_ = fmt::format("perf-{}.map", own_id_);
  file_ = open_file();  // In case it is gone when the process has ended.
}

Descriptor PerfMap::open_file() const {
  return Descriptor(openat(folder_.get(), name_.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
}

std::optional<std::string> PerfMap::read(Names& names) {
  // The times of files come from a coarse clock.
  constexpr std::chrono::milliseconds kSlack(20);
  if (Descriptor newest = open_file()) file_ = std::move(newest);
  struct stat status {};
  if (fstat(file_.get(), &status) != 0) return std::nullopt;
  const auto refusal = [&](const char* why) { return fmt::format("/tmp/{} {}", name_, why); };
  if (!S_ISREG(status.st_mode)) return refusal("is not a regular file");
  if (status.st_uid != user_) return refusal("belongs to another user than the process");
  if ((status.st_mode & S_IWOTH) != 0) return refusal("may be written by any user");
  if (status.st_size > kMostMapBytes) return refusal("is larger than 1G");
  const auto written = std::chrono::seconds(status.st_mtim.tv_sec) +
                       std::chrono::nanoseconds(status.st_mtim.tv_nsec);
  if (written + kSlack < started_.time_since_epoch()) return refusal("is older than the process");

  std::ifstream map(fmt::format("/proc/self/fd/{}", file_.get()));
  if (!map) return refusal("cannot be read");
  for (std::string text; std::getline(map, text);) {
    std::string_view line = text;
    if (line.ends_with('\r')) line.remove_suffix(1);
    const std::optional<std::uint64_t> start = take_hex(line);
    const std::optional<std::uint64_t> size = take_hex(line);
    if (!start || !size) continue;
    if (writer_ == nullptr) writer_ = runtime_that_names(line);
    for (auto each = names.lower_bound(*start); each != names.end() && each->first - *start < *size;
         ++each) {
      each->second = line.substr(0, kLongestName);
    }
  }
  return std::nullopt;
}

void PerfMap::remove_if_caused_by(const RuntimeSwitches& switches,
                                  const std::string& folder) const {
  if (writer_ == nullptr || !switches.have_caused(*writer_, words_, environment_)) return;
  unlinkat(folder_.get(), name_.c_str(), 0);
  for (const std::string& place : {working_folder_, folder}) {
    std::error_code gone;
    for (std::filesystem::directory_iterator file(place, gone), end; file != end;
         file.increment(gone)) {
      const std::string name = file->path().filename();
      if (name.starts_with("isolate-0x") && name.ends_with(fmt::format("-{}-v8.log", own_id_)) &&
          !is_wanted_log(file->path()))
        unlink(file->path().c_str());
    }
  }
}

}  // namespace counters::profile
