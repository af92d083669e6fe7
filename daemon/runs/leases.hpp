// Cores for work that a client executes itself. A connection holds at most one lease.
#pragma once

#include <map>
#include <optional>

#include "daemon/context.hpp"
#include "daemon/transport/connection.hpp"

namespace counters::service {

v1::Lease to_lease(const Grant& cores, Nanoseconds duration);

class Leases {
 public:
  explicit Leases(Context& context) : context_(context) {}

  void request(Connection& client, const v1::LeaseRequest& request);
  void release(Connection& client);
  /// Must be called before the connection is destroyed.
  void forget(const Connection& client) { leases_.erase(&client); }

 private:
  struct Lease {
    explicit Lease(EventLoop& loop) : expiry(loop) {}
    std::optional<CorePool::Claim> claim;
    Timer expiry;
  };

  void grant(Connection& client, const Grant& cores, Nanoseconds duration);

  Context& context_;
  std::map<const Connection*, Lease> leases_;
};

}  // namespace counters::service
