// Each run has a file that is named by its id. It holds `host NAME` or `folder PATH`.
#include "client/connection/whereabouts.hpp"

#include <algorithm>
#include <fstream>

#include "base/failure.hpp"
#include "client/output/output.hpp"
#include "daemon/transport/locations.hpp"
#include "engine/host/system_files.hpp"
#include "proto/times.hpp"

namespace counters::client {
namespace {

constexpr char kNotes[] = "elsewhere";

bool is_newer_than_store(std::filesystem::file_time_type noted, Link& link) {
  v1::Request request;
  request.mutable_list()->set_limit(1);
  const v1::RunList newest = link.ask(request).runs();
  return newest.runs().empty() ||
         std::chrono::file_clock::to_sys(noted).time_since_epoch() >
             std::chrono::microseconds(to_microseconds(newest.runs(0).submitted()));
}

}  // namespace

void note_whereabouts(const Whereabouts& run, const Destination& destination) {
  const engine::Path folder = own_folder(destination, kNotes);
  std::ofstream file;
  if (service::make_directories(folder) == 0) file.open(folder / run.id);
  file << (run.host.empty() ? "folder " + run.folder : "host " + run.host) << std::flush;
  if (!file)
    print_warning(
        fmt::format("cannot note in {} where the run is: {}", folder.string(), errno_text()));
}

void forget_whereabouts(const std::string& id, const Destination& destination) {
  std::error_code missing;
  remove(own_folder(destination, kNotes) / id, missing);
}

std::vector<Whereabouts> list_whereabouts(const Destination& destination) {
  std::vector<Whereabouts> runs;
  std::error_code gone;
  for (const engine::Path& file :
       std::filesystem::directory_iterator(own_folder(destination, kNotes), gone)) {
    const std::string text = engine::read_text(file).value_or("");
    const Whereabouts run{file.filename(), engine::find_field(text, "host").value_or(""),
                          engine::find_field(text, "folder").value_or(""),
                          last_write_time(file, gone)};
    if (!run.host.empty() || !run.folder.empty()) runs.push_back(run);
  }
  std::ranges::sort(runs, {}, &Whereabouts::noted);
  return runs;
}

std::optional<Whereabouts> find_whereabouts(const std::string& name, const Arguments& arguments,
                                            Link& link) {
  const bool is_last = name == "last", is_of_cluster = arguments.elsewhere.partition.has_value();
  std::vector<Whereabouts> found = list_whereabouts(arguments.destination);
  std::erase_if(found, [&](const Whereabouts& run) {
    return (is_of_cluster && run.folder.empty()) ||
           (!is_last && (name.empty() || !run.id.starts_with(name)));
  });
  if (found.size() > 1 && !is_last)
    throw Failure(Failure::kInvalid, "several runs have an id that starts with {}", name);
  if (found.empty() ||
      (is_last && !is_of_cluster && !is_newer_than_store(found.back().noted, link)))
    return std::nullopt;
  return found.back();
}

}  // namespace counters::client
