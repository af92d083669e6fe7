// Runs that clients bring from elsewhere, piece by piece. Each import is stored by a thread with a
// connection of its own, so that the service goes on answering.
#pragma once

#include <list>
#include <map>
#include <thread>

#include "daemon/context.hpp"
#include "daemon/transport/connection.hpp"

namespace counters::service {

class Imports {
 public:
  explicit Imports(Context& context) : context_(context) {}

  void take(Connection& client, const v1::Part& piece);

  /// Gives up the client's import, unless it has been stored already.
  void forget(const Connection& client);

 private:
  struct Import {
    User user = 0;
    std::string bytes;
    v1::Response answer;  ///< The thread's, until it closes the other end of `end`.
    std::optional<Watch> end;
    std::jthread thread;
  };

  void store(Connection& client, std::list<Import>::iterator import);

  Context& context_;
  std::list<Import> imports_;  ///< One whose client has gone stays until its thread has ended.
  std::map<const Connection*, std::list<Import>::iterator> by_client_;
};

}  // namespace counters::service
