#include "client/slurm/job_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <charconv>
#include <fstream>

#include "base/failure.hpp"
#include "daemon/transport/locations.hpp"
#include "engine/process/spawn.hpp"
#include "engine/process/temporary_folder.hpp"
#include "proto/foreign_runs.hpp"

namespace counters::client {
namespace {

constexpr std::chrono::days kJobKeptFor{30};
constexpr std::uintmax_t kLargestJobFile = 256 << 20;

engine::Path jobs_folder() {
  const char* chosen = getenv("COUNTERS_SHARED_DIR");
  return chosen != nullptr && *chosen != '\0'
             ? absolute(engine::Path(chosen)) / fmt::format("counters-jobs-{}", getuid())
             : service::cache_dir() / "jobs";
}

/// The nodes need not have counterctl, and a queued job outlasts an upgrade.
void copy_programs(const engine::Path& folder) {
  create_directories(folder / "bin");
  create_directories(folder / "libexec");
  std::filesystem::copy_file("/proc/self/exe", folder / "bin/counterctl");
  copy(engine::helper_program(""), folder / "libexec/counters");
}

}  // namespace

JobFolder JobFolder::create(const std::string& run_id) {
  const engine::Path jobs = jobs_folder();
  std::error_code gone;
  for (const auto& each : std::filesystem::directory_iterator(jobs, gone)) {
    const bool is_old =
        each.last_write_time(gone) < std::filesystem::file_time_type::clock::now() - kJobKeptFor;
    if (is_old && !gone && is_run_id(each.path().filename().string()) && JobFolder(each).try_lock())
      engine::remove_folder(each);
  }
  JobFolder folder(jobs / run_id);
  for (const char* part : {"tasks", "results", "logs", "attempts", "started", "work"}) {
    if (const int error = service::make_directories(folder.path_ / part)) {
      throw Failure(Failure::kInternal,
                    "cannot make a folder in {}: {}; name a shared one in COUNTERS_SHARED_DIR",
                    jobs.string(), errno_text(error));
    }
  }
  copy_programs(folder.path_);
  folder.write("task.sh",
               fmt::format("#!/bin/sh\nexec \"$1/bin/counterctl\" {} \"$1\"\n", kNodeTaskWord));
  return folder;
}

bool JobFolder::has(const std::string& name) const {
  return access((path_ / name).c_str(), F_OK) == 0;
}

void JobFolder::write(const std::string& name, const std::string& bytes) const {
  const engine::Path target = path_ / name, draft = target.parent_path() / ("draft-" + random_id());
  std::ofstream file(draft, std::ios::binary);
  file << bytes;
  file.close();
  // Some shared file systems have no hard links.
  const bool is_written = file && (link(draft.c_str(), target.c_str()) == 0 || errno == EEXIST ||
                                   rename(draft.c_str(), target.c_str()) == 0);
  const int error = errno;
  unlink(draft.c_str());
  if (!is_written)
    throw Failure(Failure::kInternal, "cannot write {}: {}", target.string(), errno_text(error));
}

void JobFolder::read(const std::string& name, google::protobuf::MessageLite& message) const {
  std::error_code error;
  const std::uintmax_t size = file_size(path_ / name, error);
  std::ifstream file(path_ / name, std::ios::binary);
  if (!error && size <= kLargestJobFile && message.ParseFromIstream(&file)) return;
  throw Failure(Failure::kWorkload, "cannot read {}: {}", (path_ / name).string(),
                error ? error.message() : "it is damaged");
}

std::set<std::uint32_t> JobFolder::numbers_in(const char* part) const {
  std::set<std::uint32_t> numbers;
  std::error_code gone;
  for (const engine::Path& file : std::filesystem::directory_iterator(path_ / part, gone)) {
    const std::string name = file.filename();
    std::uint32_t number = 0;
    if (std::from_chars(name.data(), name.data() + name.size(), number).ec == std::errc())
      numbers.insert(number);
  }
  return numbers;
}

std::optional<std::string> JobFolder::last_line_of_log(int task) const {
  std::ifstream log(path_ / "logs" / std::to_string(task));
  if (!log) return std::nullopt;
  std::string last;
  for (std::array<char, 400> line{}; log.getline(line.data(), line.size());)
    last = printable(line.data());
  return last;
}

Descriptor JobFolder::try_lock() const {
  Descriptor file(open((path_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  // A file system without locks gives another error.
  return flock(file.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK ? Descriptor()
                                                                           : std::move(file);
}

}  // namespace counters::client
