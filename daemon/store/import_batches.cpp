#include "daemon/store/import_batches.hpp"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include <thread>

#include "proto/foreign_runs.hpp"

namespace counters::service {
namespace {

/// Splits a serialised RunSet into serialised runs. Parsing them all would take many times the
/// memory.
std::vector<std::string_view> split_runs(std::string_view bytes) {
  using google::protobuf::internal::WireFormatLite;
  const std::uint32_t run_tag = WireFormatLite::MakeTag(v1::RunSet::kRunsFieldNumber,
                                                        WireFormatLite::WIRETYPE_LENGTH_DELIMITED);
  google::protobuf::io::CodedInputStream input(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size()));
  std::vector<std::string_view> runs;
  while (input.CurrentPosition() < std::ssize(bytes)) {
    const std::uint32_t tag = input.ReadTag();
    int length = 0;
    if (tag == run_tag ? !input.ReadVarintSizeAsInt(&length) || !input.Skip(length)
                       : !WireFormatLite::SkipField(&input, tag)) {
      throw Failure(Failure::kInvalid, "the pieces of an import make no counters.v1.RunSet");
    }
    if (tag == run_tag) runs.push_back(bytes.substr(input.CurrentPosition() - length, length));
  }
  return runs;
}

/// Takes from the front of `left` what can be written within a few hundredths of a second.
std::vector<v1::Run> parse_batch(std::span<const std::string_view>& left) {
  constexpr std::size_t kMostRows = 1000;
  constexpr std::size_t kMostBytes = 2 << 20;
  std::vector<v1::Run> batch;
  for (std::size_t rows = 0, bytes = 0; !left.empty() && rows < kMostRows && bytes < kMostBytes;
       left = left.subspan(1)) {
    v1::Run& run = batch.emplace_back();
    if (!run.ParseFromArray(left.front().data(), static_cast<int>(left.front().size()))) {
      throw Failure(Failure::kInvalid, "the pieces of an import make no counters.v1.RunSet");
    }
    check_foreign_run(run);
    rows += 1 + run.cases_size();
    bytes += left.front().size();
  }
  return batch;
}

}  // namespace

v1::Imported import_in_batches(Store& store, std::string_view bytes, User owner,
                               const std::stop_token& stop,
                               const std::function<void()>& between_batches) {
  const auto write_when_free = [&](const std::function<void()>& write) {
    // Longer than a waiting writer's pause between two tries, so that it gets the lock.
    constexpr std::chrono::milliseconds kGap{3};
    for (;; std::this_thread::sleep_for(20 * kGap)) {
      if (stop.stop_requested()) throw Failure(Failure::kStopped, "the import was given up");
      try {
        write();
        between_batches();
        return std::this_thread::sleep_for(kGap);
      } catch (const StoreBusy&) {
        continue;
      }
    }
  };
  const auto remove_staged = [&] {
    for (bool has_more = true; has_more;)
      write_when_free([&] { has_more = store.remove_one_staged(); });
  };
  const std::vector<std::string_view> runs = split_runs(bytes);
  v1::Imported imported;
  remove_staged();  // Left by an interrupted import.
  try {
    for (std::span<const std::string_view> left = runs; !left.empty();) {
      std::vector<v1::Run> batch = parse_batch(left);
      write_when_free([&] { store.stage(batch, owner, imported); });
    }
    write_when_free([&] { store.publish(owner, imported); });
  } catch (const Failure& failure) {
    if (failure.code() != Failure::kStore) remove_staged();
    throw;
  }
  return imported;
}

}  // namespace counters::service
