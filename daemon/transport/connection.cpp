#include "daemon/transport/connection.hpp"

#include "proto/errors.hpp"

namespace counters::service {

Connection::Connection(EventLoop& loop, Descriptor socket, User user, Nanoseconds stall_limit,
                       Handlers handlers)
    : user_(user),
      stall_limit_(stall_limit),
      handlers_(std::move(handlers)),
      channel_(loop, std::move(socket), [this] { on_sent(); }),
      next_turn_(loop),
      stall_(loop) {
  resume_soon();
}

// One request for each turn of the loop, so that a client with many cannot hold up the others.
void Connection::resume_soon() {
  if (!next_turn_.is_pending()) next_turn_.start({}, [this] { resume(); });
}

void Connection::resume() {
  // While a request is pending, reading goes on, to notice the client's end.
  if (unsent_bytes() > 0 && (!is_answering_ || is_closing_)) return;
  if (is_closing_) return close();
  try {
    if (const std::optional<std::string> bytes = frames_.next()) {
      stall_.cancel();
      handle(*bytes);
      watch_for_stall();
      return resume_soon();
    }
  } catch (const Failure& failure) {
    return close_with(to_error(failure));
  }
  watch_for_stall();
  if (std::exchange(is_receiving_, true)) return;
  channel_.receive([this](std::string_view bytes) {
    is_receiving_ = false;
    if (bytes.empty()) is_closing_ = true;
    if (!is_closing_) frames_.feed(bytes);
    resume();
  });
}

void Connection::handle(const std::string& bytes) {
  v1::Request request;
  if (!request.ParseFromString(bytes)) {
    throw Failure(Failure::kInvalid,
                  "a frame holds no counters.v1.Request, or has a string that is not UTF-8");
  }
  if (request.has_abandon()) return abandon();
  if (request.has_result() || request.has_widen()) {
    if (on_execution_) on_execution_(request);
    return;
  }
  if (is_answering_) {
    throw Failure(Failure::kInvalid,
                  "a request arrived before the previous request had its last answer");
  }
  is_answering_ = true;
  try {
    handlers_.on_request(*this, request);
  } catch (const std::exception& exception) {
    fail(to_error(exception));
  }
}

void Connection::send(const v1::Response& response) {
  if (is_closing_) return;
  channel_.send(frame(response));
  watch_for_stall();
}

void Connection::report(const v1::Progress& progress) {
  unsent_progress_ = progress;
  if (unsent_bytes() > 0) return;
  v1::Response response;
  *response.mutable_progress() = *std::exchange(unsent_progress_, std::nullopt);
  send(response);
}

void Connection::finish(const std::string& serialized_response) {
  is_answering_ = false;
  on_abandon_ = nullptr;
  unsent_progress_.reset();
  if (!is_closing_) channel_.send(frame_response(serialized_response));
  watch_for_stall();
  resume_soon();
}

void Connection::fail(const v1::Error& error) {
  constexpr std::size_t kLongestMessage = 4096;  // A message may quote the request.
  v1::Response response;
  response.mutable_error()->set_code(error.code());
  response.mutable_error()->set_message(printable(error.message().substr(0, kLongestMessage)));
  finish(response);
}

void Connection::close_with(const v1::Error& error) {
  Callback on_abandon = std::move(on_abandon_);
  fail(error);
  on_abandon_ = std::move(on_abandon);
  is_closing_ = true;
}

void Connection::on_sent() {
  stall_.cancel();
  if (unsent_progress_) report(v1::Progress(*unsent_progress_));
  watch_for_stall();
  resume();
}

// A client may be silent between requests, but not within a frame. It may be suspended while it
// waits for a run, so the time limit on reading applies only to the last answer.
void Connection::watch_for_stall() {
  const bool owes_reading = unsent_bytes() > 0 && (!is_answering_ || is_closing_);
  if (!owes_reading && !frames_.has_unread_bytes()) return stall_.cancel();
  if (!stall_.is_pending()) stall_.start(stall_limit_, [this] { close(); });
}

void Connection::abandon() {
  if (const Callback callback = on_abandon_) callback();
}

void Connection::close() {
  const std::shared_ptr<Connection> self = shared_from_this();
  is_closing_ = true;
  abandon();
  handlers_.on_closed(*this);
}

}  // namespace counters::service
