#include "experiments/elsewhere/parcel.hpp"

#include <fstream>
#include <set>

#include "base/command_line.hpp"
#include "base/failure.hpp"
#include "experiments/elsewhere/relocation.hpp"
#include "proto/foreign_runs.hpp"

namespace counters::experiments {
namespace {

using engine::Path;

constexpr std::size_t kMostEntries = 500'000;

bool leaves_folder(const Path& relative) {
  return relative.empty() || relative.is_absolute() || std::ranges::count(relative, "..") > 0;
}

// A quick hash of each piece keeps up with the disk, which SHA-1 of all bytes would not.
std::string read_in_pieces(const Path& file, const std::function<void(std::string_view)>& take) {
  std::ifstream stream(file, std::ios::binary);
  std::string buffer(std::min<std::uintmax_t>(file_size(file) + 1, 512 << 10), '\0'), hashes;
  while (stream.read(buffer.data(), std::ssize(buffer)).gcount() > 0) {
    const std::string_view piece(buffer.data(), stream.gcount());
    hashes += fmt::format("{} {} ", piece.size(), std::hash<std::string_view>()(piece));
    if (take) take(piece);
  }
  if (!stream.eof())
    throw Failure(Failure::kInvalid, "cannot send {}: {}", quote_argument(file.string()),
                  errno_text());
  return id_from(hashes);
}

}  // namespace

std::pair<Path, Path> place_named(const std::string& name) {
  const Path whole = (absolute(Path(name)) / "").lexically_normal().parent_path();
  const Path place = whole.lexically_relative(std::filesystem::current_path());
  return {whole, leaves_folder(place) ? whole.filename() : place};
}

void Parcel::add(const Path& source, const Path& place, bool follows_link) try {
  const auto kind = follows_link ? status(source) : symlink_status(source);
  remote::Manifest::Entry entry;
  entry.set_path(place);
  if (is_directory(kind)) {
    entry.mutable_folder();
    for (const Path& each : std::filesystem::directory_iterator(source)) {
      if (each.filename() != ".git") add(each, (place / each.filename()).lexically_normal(), false);
    }
  } else if (is_symlink(kind)) {
    entry.set_link(read_symlink(source));
  } else if (is_regular_file(kind)) {
    entry.set_digest(read_in_pieces(source, {}));
    entry.set_mode(static_cast<std::uint32_t>(kind.permissions()));
    entry.set_modified_ns(last_write_time(source).time_since_epoch().count());
    sources_[entry.digest()] = absolute(source);
  } else if (follows_link) {
    throw Failure(Failure::kInvalid, "cannot send {}: {}", quote_argument(source.string()),
                  exists(kind) ? "it is neither a file nor a folder" : "there is no such file");
  } else {
    return;  // A socket or a device.
  }
  entries_[place] = std::move(entry);
  if (entries_.size() > kMostEntries)
    throw Failure(Failure::kInvalid, "over {} files are too many to send; name fewer",
                  kMostEntries);
} catch (const std::filesystem::filesystem_error& error) {
  throw Failure(Failure::kInvalid, "cannot send {}: {}", quote_argument(source.string()),
                error.code().message());
}

void Parcel::add_named(const std::vector<std::string>& paths, const Path& folder) {
  std::map<Path, Path> taken;
  for (const std::string& name : paths) {
    const auto [whole, place] = place_named(name);
    if (place.empty() || taken.try_emplace(place, whole).first->second != whole) {
      throw Failure(Failure::kInvalid,
                    "{} has no name of its own in the working folder; send a folder above it",
                    quote_argument(name));
    }
    add(name, (folder / place).lexically_normal(), true);
  }
}

void Parcel::add_built(v1::RunSpec& spec, const Path& trees,
                       const std::vector<std::string>& named) {
  std::set<Path> added;
  for (v1::RunSpec* benchmark : benchmarks_of(spec)) {
    for (v1::Command& command : *benchmark->mutable_command()->mutable_commands()) {
      const Path folder = Path(command.directory()).lexically_relative(trees);
      if (leaves_folder(folder)) continue;
      if (added.insert(*folder.begin()).second) add(trees / *folder.begin(), *folder.begin(), true);
      if (added.insert(folder).second) add_named(named, folder);
      const Path input = command.input();
      if (!input.is_absolute() || !is_regular_file(input)) continue;
      const Path copy = Path("inputs") / id_from(input).substr(0, 8) / input.filename();
      if (added.insert(copy).second) add(input, copy, true);
      command.set_input(copy.lexically_relative(folder));
    }
  }
}

remote::Manifest Parcel::manifest() const {
  remote::Manifest manifest;
  for (const auto& [place, entry] : entries_) *manifest.add_entries() = entry;
  return manifest;
}

const Path& Parcel::source_of(const std::string& digest) const {
  const auto found = sources_.find(digest);
  if (found == sources_.end())
    throw Failure(Failure::kInternal, "a file is wanted that was not offered");
  return found->second;
}

void Parcel::read(const std::string& digest,
                  const std::function<void(std::string_view)>& take) const {
  if (read_in_pieces(source_of(digest), take) == digest) return;
  throw Failure(Failure::kWorkload, "{} changed while it was being sent; try again",
                quote_argument(source_of(digest).string()));
}

void unpack(const remote::Manifest& manifest, const Path& folder,
            const std::function<Path(const std::string&)>& source_of) try {
  namespace fs = std::filesystem;
  const Path top = canonical(folder);
  // Links come last, so that the files below one make a folder in its place.
  for (const bool are_links : {false, true}) {
    for (const remote::Manifest::Entry& entry : manifest.entries()) {
      const Path target = top / entry.path();
      if (entry.has_link() != are_links || exists(symlink_status(target))) continue;
      if (leaves_folder(entry.path()) ||
          leaves_folder(weakly_canonical(target).lexically_relative(top)))
        throw Failure(Failure::kInvalid, "{} would lie outside the working folder",
                      quote_argument(entry.path()));
      create_directories(entry.has_folder() ? target : target.parent_path());
      if (entry.has_link()) fs::create_symlink(entry.link(), target);
      if (!entry.has_digest()) continue;
      copy_file(source_of(entry.digest()), target);
      permissions(target, static_cast<fs::perms>(entry.mode()) & fs::perms::all);
      last_write_time(target,
                      fs::file_time_type(fs::file_time_type::duration(entry.modified_ns())));
    }
  }
} catch (const std::filesystem::filesystem_error& error) {
  throw Failure(Failure::kInternal, "cannot put the files into {}: {}", folder.string(),
                error.code().message());
}

}  // namespace counters::experiments
