// One connection to another host, on which tasks are executed one after the other.
#pragma once

#include "client/remote/channel.hpp"
#include "client/remote/ssh.hpp"
#include "experiments/elsewhere/parcel.hpp"

namespace counters::client {

class HostSession {
 public:
  using Handle = std::function<void(remote::Report&)>;

  /// Throws a Failure with the remedy if the host's counterctl does not answer.
  explicit HostSession(const std::string& host);

  const std::string& host() const { return ssh_.host(); }
  /// Passes each report to `handle`, and an empty one several times a second. Ctrl-C interrupts the
  /// task, and is the end of the session. Throws a STOPPED Failure if the connection is lost.
  remote::Report::Exit execute(remote::Task task, const experiments::Parcel& parcel,
                               const Handle& handle);

 private:
  void send_files(const remote::Report::Wanted& wanted, const experiments::Parcel& parcel,
                  const Handle& handle);

  Nanoseconds silence_;
  Ssh ssh_;
  std::optional<Channel> channel_;
};

}  // namespace counters::client
