// One client: its requests one at a time, and their answers. A client that stalls or never reads
// costs at most the memory of one answer, and only for a limited time.
#pragma once

#include <memory>
#include <optional>

#include "daemon/transport/channel.hpp"
#include "daemon/user.hpp"
#include "proto/framing.hpp"

namespace counters::service {

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  struct Handlers {
    /// Must lead to finish(), at once or later. What it throws becomes the answer.
    std::function<void(Connection&, const v1::Request&)> on_request;
    /// The owner is to destroy the connection.
    std::function<void(Connection&)> on_closed;
  };

  Connection(EventLoop& loop, Descriptor socket, User user, Nanoseconds stall_limit,
             Handlers handlers);

  User user() const { return user_; }
  std::size_t unsent_bytes() const { return channel_.unsent_bytes(); }
  bool is_closing() const { return is_closing_; }

  /// Sends an answer that is not the request's last.
  void send(const v1::Response& response);
  /// Sends progress. While a slow client's socket is full, only the latest report is kept for it.
  void report(const v1::Progress& progress);
  /// The last answer to the request.
  void finish(const v1::Response& response) { finish(response.SerializeAsString()); }
  void finish(const std::string& serialized_response);
  void fail(const v1::Error& error);
  /// Ends the connection once `error` is sent, whether a request is pending or not.
  void close_with(const v1::Error& error);

  /// Runs whenever the client abandons the pending request, and if it goes away before the last
  /// answer.
  void on_abandon(Callback callback) { on_abandon_ = std::move(callback); }
  /// Sets the handler for `result` and `widen`. Without one they are dropped, which is no error:
  /// the client may have sent them while the last answer was on its way.
  void on_execution(std::function<void(const v1::Request&)> take) {
    on_execution_ = std::move(take);
  }

 private:
  void resume_soon();
  void resume();
  void handle(const std::string& bytes);
  void on_sent();
  void watch_for_stall();
  void abandon();
  void close();

  User user_;
  Nanoseconds stall_limit_;
  Handlers handlers_;
  Channel channel_;
  FrameReader frames_;
  Timer next_turn_, stall_;
  Callback on_abandon_;
  std::function<void(const v1::Request&)> on_execution_;
  std::optional<v1::Progress> unsent_progress_;
  bool is_answering_ = false, is_receiving_ = false, is_closing_ = false;
};

/// Does nothing for a client that has gone.
template <typename Action>
void if_connected(const std::weak_ptr<Connection>& client, const Action& action) {
  if (const std::shared_ptr<Connection> connection = client.lock()) action(*connection);
}

}  // namespace counters::service
