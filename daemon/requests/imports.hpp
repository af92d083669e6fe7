// Receives imported runs, which clients send in pieces. Each import is stored by its own thread,
// with its own database connection, so that the service goes on answering.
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
    v1::Response answer;  ///< Only the thread may touch it until `thread_done` is readable.
    std::optional<Watch> thread_done;
    std::jthread thread;
  };

  void store(Connection& client, std::list<Import>::iterator entry);

  Context& context_;
  std::list<Import> imports_;  ///< Each stays until its thread ends, even if its client has gone.
  std::map<const Connection*, std::list<Import>::iterator> by_client_;
};

}  // namespace counters::service
