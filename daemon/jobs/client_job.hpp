// A run that its client executes under a lease, as its own user. The service only takes the result.
#pragma once

#include "daemon/jobs/job.hpp"
#include "daemon/transport/connection.hpp"

namespace counters::service {

class ClientJob : public Job {
 public:
  ClientJob(EventLoop& loop, std::weak_ptr<Connection> client, const v1::Lease& lease,
            Handlers handlers);
  ~ClientJob() override;

  void grant(const v1::Lease& lease) override;

  /// Asks the client to stop. One that does not answer loses its connection, and with it the lease.
  void kill() override;

 private:
  void take(const v1::Part& part);
  void end_with(v1::Response response);

  std::weak_ptr<Connection> client_;
  Handlers handlers_;
  std::string bytes_;
  Timer end_;
  bool is_stopping_ = false, has_answered_ = false;
};

}  // namespace counters::service
