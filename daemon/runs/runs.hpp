// Handles the requests about runs. An unfinished run has a holder: the process that is responsible
// for it, which is this service or another one on the same store.
#pragma once

#include <map>

#include "daemon/runs/held_run.hpp"

namespace counters::service {

class Runs {
 public:
  explicit Runs(Context& context) : context_(context), poll_(context.loop) {}

  /// Takes over orphans, the runs whose holder has died. A daemon queues the resumable ones again,
  /// and the rest end as INTERRUPTED.
  void recover();
  void shut_down();

  void submit(Connection& client, const v1::SubmitRequest& request);
  void get(Connection& client, const std::string& name);
  void wait(Connection& client, const std::string& name);
  void cancel(Connection& client, const std::string& name);
  void remove(Connection& client, const std::string& name);
  void list(Connection& client, const v1::ListRequest& request);

  /// Null unless this service holds the run.
  HeldRun* held(const std::string& id);

 private:
  /// A client that waits for another process's run.
  struct Follower {
    std::weak_ptr<Connection> client;
    std::string id;
    Answer answer;
    int polls = 0;
  };

  HeldRun& hold(v1::Run&& run, User owner);
  void release(const std::string& id);
  void recover(const Store::Row& row);
  void abandon(const std::string& id, const Connection& client);
  Store::Row find(const Connection& client, const std::string& name);
  void follow(Connection& client, const Store::Row& row, Answer answer, int polls = 0);
  void poll_soon();
  void poll();

  Context& context_;
  std::map<std::string, HeldRun> held_;
  std::vector<Follower> followers_;
  Timer poll_;
};

}  // namespace counters::service
