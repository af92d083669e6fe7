#include "client/remote/host_session.hpp"

#include <fcntl.h>

#include "base/failure.hpp"
#include "client/connection/interruption.hpp"
#include "proto/times.hpp"

namespace counters::client {
namespace {

Nanoseconds allowed_silence() {
  const char* chosen = getenv("COUNTERS_SILENCE");
  if (chosen == nullptr || *chosen == '\0') return kUsualSilence;
  return std::max<Nanoseconds>(parse_duration(chosen), std::chrono::seconds(1));
}

}  // namespace

HostSession::HostSession(const std::string& host) : silence_(allowed_silence()), ssh_(host) {
  const std::string received = ssh_.await_greeting();
  Descriptor stream = ssh_.take_stream();
  Descriptor copy(fcntl(stream.get(), F_DUPFD_CLOEXEC, 0));
  channel_.emplace(std::move(stream), std::move(copy), received);
}

void HostSession::send_files(const remote::Report::Wanted& wanted,
                             const experiments::Parcel& parcel, const Handle& handle) {
  double done = 0;
  for (const std::string& digest : wanted.digests()) {
    remote::Report report;
    report.mutable_progress()->set_activity(
        "sending " + printable(parcel.source_of(digest).filename().string()));
    report.mutable_progress()->set_fraction(done++ / wanted.digests_size());
    remote::Order order;
    remote::Order::Piece& piece = *order.mutable_piece();
    piece.set_digest(digest);
    parcel.read(digest, [&](std::string_view data) {
      handle(report);
      piece.set_data(std::string(data));
      if (was_interrupted() || !channel_->send(order))
        throw Failure(Failure::kStopped, "the connection ended");
    });
    piece.clear_data();
    piece.set_last(true);
    channel_->send(order);
  }
  remote::Report cleared;
  cleared.mutable_progress();
  handle(cleared);
}

remote::Report::Exit HostSession::execute(remote::Task task, const experiments::Parcel& parcel,
                                          const Handle& handle) try {
  remote::Order order;
  *task.mutable_silence() = to_proto(silence_);
  if (!parcel.is_empty()) *task.mutable_files() = parcel.manifest();
  *order.mutable_task() = std::move(task);
  channel_->set_silence(silence_);
  channel_->send(order);
  for (bool has_sent = false;;) {
    if (was_interrupted()) channel_->close_output();
    remote::Report report;
    channel_->receive(report, std::chrono::milliseconds(100));
    if (report.has_exit()) return report.exit();
    if (report.has_wanted() && !std::exchange(has_sent, true))
      send_files(report.wanted(), parcel, handle);
    handle(report);
  }
} catch (const Failure& failure) {
  if (failure.code() != Failure::kStopped) throw;
  if (was_interrupted()) throw Failure(Failure::kStopped, "interrupted");
  channel_.reset();
  const std::string said = ssh_.end();
  throw Failure(Failure::kStopped, "lost {}: {}{}", host(), failure.what(),
                said.empty() ? "" : " (" + said + ")");
}

}  // namespace counters::client
