// Each run has a file that is named by its id. It holds `host NAME` or `folder PATH`.
#include "client/connection/whereabouts.hpp"

#include <fstream>
#include <map>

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

std::optional<Whereabouts> find_whereabouts(const std::string& name, const Arguments& arguments,
                                            Link& link) {
  const bool is_last = name == "last", is_of_cluster = arguments.elsewhere.partition.has_value();
  std::map<std::filesystem::file_time_type, Whereabouts> found;
  std::size_t matches = 0;
  std::error_code gone;
  for (const engine::Path& file :
       std::filesystem::directory_iterator(own_folder(arguments.destination, kNotes), gone)) {
    const std::string id = file.filename(), text = engine::read_text(file).value_or("");
    const Whereabouts run{id, engine::find_field(text, "host").value_or(""),
                          engine::find_field(text, "folder").value_or("")};
    if (run.folder.empty() && (is_of_cluster || run.host.empty())) continue;
    if (!is_last && (name.empty() || !id.starts_with(name))) continue;
    found[last_write_time(file, gone)] = run;
    ++matches;
  }
  if (matches > 1 && !is_last)
    throw Failure(Failure::kInvalid, "several runs have an id that starts with {}", name);
  if (found.empty() ||
      (is_last && !is_of_cluster && !is_newer_than_store(found.rbegin()->first, link)))
    return std::nullopt;
  return found.rbegin()->second;
}

}  // namespace counters::client
