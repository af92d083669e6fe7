#include "daemon/jobs/client_job.hpp"

#include <algorithm>

#include "proto/errors.hpp"
#include "proto/foreign_runs.hpp"

namespace counters::service {
namespace {

v1::Response response_of(const Failure& failure) {
  v1::Response response;
  *response.mutable_error() = to_error(failure);
  return response;
}

/// Case names are copied into every summary, so they have a limit besides that on the result's
/// size.
v1::Response parse_result(const std::string& bytes) {
  v1::Response response;
  v1::Run& run = *response.mutable_run();
  const bool is_run = run.ParseFromString(bytes) && run.cases_size() <= kMostImportedCases &&
                      std::ranges::all_of(run.cases(), [](const v1::Case& each) {
                        return each.name().size() <= kLongestCaseName;
                      });
  if (is_run && (run.state() == v1::DONE || (run.state() == v1::FAILED && run.has_error()))) {
    return response;
  }
  if (is_run && run.has_error()) return response_of(to_failure(run.error()));
  return response_of(Failure(Failure::kInvalid,
                             "a result is a Run that is DONE, or FAILED with an error, and has at "
                             "most {} cases with names of at most {} bytes",
                             kMostImportedCases, kLongestCaseName));
}

}  // namespace

ClientJob::ClientJob(EventLoop& loop, std::weak_ptr<Connection> client, const v1::Lease& lease,
                     Handlers handlers)
    : client_(std::move(client)), handlers_(std::move(handlers)), end_(loop) {
  if_connected(client_, [&](Connection& connection) {
    connection.on_execution([this](const v1::Request& request) {
      if (request.has_result()) return take(request.result());
      if (!has_answered_ && !is_stopping_) handlers_.on_widen();
    });
  });
  ClientJob::grant(lease);
}

ClientJob::~ClientJob() {
  if_connected(client_, [](Connection& connection) { connection.on_execution(nullptr); });
}

void ClientJob::grant(const v1::Lease& lease) {
  v1::Response response;
  *response.mutable_lease() = lease;
  if_connected(client_, [&](Connection& connection) { connection.send(response); });
}

void ClientJob::take(const v1::Part& part) {
  if (has_answered_) return;
  if (bytes_.size() + part.data().size() > kMaxResultBytes) {
    has_answered_ = true;
    return end_with(response_of(Failure(Failure::kInvalid,
                                        "the result is past the limit of {}; take fewer samples",
                                        format_size(kMaxResultBytes))));
  }
  bytes_ += part.data();
  has_answered_ = part.last();
  if (has_answered_) end_with(parse_result(std::exchange(bytes_, {})));
}

void ClientJob::kill() {
  if (has_answered_) return;
  const Failure lost(Failure::kStopped, "the client lost its lease");
  const std::shared_ptr<Connection> client = client_.lock();
  if (!client || client->is_closing()) return end_with(response_of(lost));
  if (std::exchange(is_stopping_, true)) return;
  v1::Response response;
  response.mutable_stop();
  client->send(response);
  end_.start(kTimeToStop, [this, lost] {
    if_connected(client_, [&](Connection& silent) { silent.close_with(to_error(lost)); });
    end_with(response_of(lost));
  });
}

void ClientJob::end_with(v1::Response response) {
  end_.start({}, [on_end = handlers_.on_end, response = std::move(response)]() mutable {
    on_end(std::move(response));
  });
}

}  // namespace counters::service
