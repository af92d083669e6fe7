// Runs that clients bring from elsewhere, piece by piece.
#pragma once

#include <map>

#include "connection.hpp"
#include "context.hpp"

namespace counters::service {

class Imports {
 public:
  explicit Imports(Context& context) : context_(context) {}

  void take(Connection& client, const v1::Part& piece);
  void forget(const Connection& client) { pending_.erase(&client); }

 private:
  Context& context_;
  std::map<const Connection*, std::string> pending_;
};

}  // namespace counters::service
