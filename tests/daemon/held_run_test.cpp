// A held run's states, as its clients and the store see them. The store, the event loop and the
// sockets are real, and the test plays the client that executes each command.
#include "daemon/runs/held_run.hpp"

#include <unistd.h>

#include <deque>
#include <list>

#include "daemon/runs/runs.hpp"
#include "daemon/transport/locations.hpp"
#include "proto/times.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/text_format.hpp"

namespace counters::service {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

/// Both ends of one connection.
class TestClient {
 public:
  TestClient(EventLoop& loop, Runs& runs) : TestClient(loop, runs, socket_pair()) {}

  void send(const std::string& request) { channel_.send(frame(from_text<v1::Request>(request))); }
  void send_result(const std::string& run) { channel_.send(frame_result(from_text<v1::Run>(run))); }
  void hang_up() { channel_.end_sending(); }

  std::string run_id;
  std::deque<v1::Response> answers;  ///< All but progress.
  v1::Progress progress;

 private:
  TestClient(EventLoop& loop, Runs& runs, std::pair<Descriptor, Descriptor> sockets)
      : channel_(loop, std::move(sockets.first)) {
    const auto route = [&runs](Connection& client, const v1::Request& request) {
      if (request.has_submit()) return runs.submit(client, request.submit());
      if (request.has_wait()) return runs.wait(client, request.wait().name());
      runs.cancel(client, request.cancel().name());
    };
    connection_ = std::make_shared<Connection>(
        loop, std::move(sockets.second), geteuid(), std::chrono::minutes(1),
        Connection::Handlers{route, [this](Connection&) { connection_.reset(); }});
    receive();
  }

  void receive() {
    channel_.receive([this](std::string_view bytes) {
      if (bytes.empty()) return;
      reader_.feed(bytes);
      while (const std::optional<v1::Response> response = reader_.next()) {
        if (response->has_progress()) {
          progress = response->progress();
        } else {
          answers.push_back(*response);
        }
      }
      receive();
    });
  }

  Channel channel_;
  ResponseReader reader_;
  std::shared_ptr<Connection> connection_;
};

class HeldRuns : public testing::Test {
 protected:
  static constexpr char kOneCore[] = "placement { cores: 1 }";
  static constexpr char kBothCores[] = "placement { cores: 2 }";
  static constexpr char kResult[] = "state: DONE cases { name: 'measured' }";
  static constexpr char kStopped[] = "error { code: STOPPED message: 'it was killed' }";

  void run_until(const std::function<bool()>& is_met) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    Timer pause(context_.loop);
    while (!is_met()) {
      if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("waited in vain");
      pause.start(std::chrono::milliseconds(1), [this] { context_.loop.stop(); });
      context_.loop.run();
    }
  }

  v1::Response next_answer(TestClient& client) {
    run_until([&] { return !client.answers.empty(); });
    v1::Response answer = client.answers.front();
    client.answers.pop_front();
    return answer;
  }

  TestClient& ask(const std::string& request) {
    TestClient& client = clients_.emplace_back(context_.loop, runs_);
    client.send(request);
    return client;
  }

  TestClient& ask_about(const std::string& verb, const TestClient& submitter) {
    return ask(verb + " { name: '" + submitter.run_id + "' }");
  }

  static std::string command(const std::string& spec, const std::string& enclosing_run = "") {
    return "submit { spec { command { directory: '/' commands { arguments: 'true' } } " + spec +
           " } enclosing_run: '" + enclosing_run + "' }";
  }

  TestClient& submit(const std::string& request) {
    TestClient& client = ask(request);
    const v1::Response answer = next_answer(client);
    EXPECT_TRUE(answer.has_accepted()) << answer.DebugString();
    client.run_id = answer.accepted().id();
    return client;
  }

  TestClient& start(const std::string& request) {
    TestClient& client = submit(request);
    EXPECT_EQ(next_answer(client).lease().run_id(), client.run_id);
    return client;
  }

  v1::State stored_state(const TestClient& client) {
    return context_.store.find(client.run_id, geteuid()).summary.state();
  }

  void await_release(const TestClient& client) {
    run_until([&] { return runs_.held(client.run_id) == nullptr; });
  }

  Options two_cores() const {
    Options options;
    options.state_dir = state_dir_;
    options.cores = synthetic_cores("core:2 pu:1");
    options.locks_cores = false;
    return options;
  }

  Scratch scratch_;
  const std::filesystem::path state_dir_ = scratch_.path() / "state";
  Context context_{two_cores()};
  Runs runs_{context_};
  std::list<TestClient> clients_;
};

TEST_F(HeldRuns, EachStateIsStoredAndTheRunIsThenReleased) {
  TestClient& first = start(command(kBothCores));
  TestClient& second = submit(command(kOneCore));
  run_until([&] { return second.progress.queue_position() == 1; });
  EXPECT_EQ(stored_state(first), v1::RUNNING);
  EXPECT_EQ(stored_state(second), v1::QUEUED);

  first.send_result(kResult);
  const v1::Response answer = next_answer(first);
  ASSERT_THAT(answer.run().cases(), SizeIs(1));
  EXPECT_EQ(answer.run().cases(0).name(), "measured");
  EXPECT_FALSE(answer.has_store_error());
  EXPECT_EQ(stored_state(first), v1::DONE);
  await_release(first);
  EXPECT_TRUE(next_answer(second).has_lease());
}

TEST_F(HeldRuns, QueuedRunIsCancelledWithoutStarting) {
  start(command(kBothCores));
  TestClient& queued = submit(command(kOneCore));
  EXPECT_EQ(next_answer(ask_about("cancel", queued)).summary().state(), v1::CANCELLED);
  const v1::Run run = next_answer(queued).run();
  EXPECT_EQ(run.state(), v1::CANCELLED);
  EXPECT_FALSE(run.has_started());
}

TEST_F(HeldRuns, LateWatcherGetsTheLatestProgressAndTheResult) {
  TestClient& client = start(command(kOneCore));
  TestClient& watcher = ask_about("wait", client);
  run_until([&] { return watcher.progress.state() == v1::RUNNING; });
  EXPECT_EQ(watcher.progress.activity(), "executed by its client");
  client.send_result(kResult);
  EXPECT_EQ(next_answer(watcher).run().state(), v1::DONE);
}

TEST_F(HeldRuns, WholeResultIsKeptDespiteACancel) {
  TestClient& client = start(command(kOneCore));
  TestClient& canceller = ask_about("cancel", client);
  EXPECT_TRUE(next_answer(client).has_stop());
  EXPECT_EQ(stored_state(client), v1::RUNNING);
  client.send_result(kResult);
  EXPECT_EQ(next_answer(canceller).summary().state(), v1::DONE);
}

TEST_F(HeldRuns, TimeoutDecidesTheStateThoughACancelFollows) {
  TestClient& client = start(command("timeout { nanos: 20000000 }"));
  EXPECT_TRUE(next_answer(client).has_stop());
  client.send("abandon {}");
  client.send_result(kStopped);
  const v1::Run run = next_answer(client).run();
  EXPECT_EQ(run.state(), v1::FAILED);
  EXPECT_EQ(run.error().code(), v1::Error::TIMEOUT);
  EXPECT_THAT(run.error().message(), HasSubstr("its --timeout"));
}

TEST_F(HeldRuns, RunIsInterruptedIfItsExecutingClientLeaves) {
  TestClient& client = start(command(kOneCore));
  client.hang_up();
  await_release(client);
  EXPECT_EQ(stored_state(client), v1::INTERRUPTED);
}

TEST_F(HeldRuns, WideningWaitsForTheCoresAndKeepsTheTimeUsed) {
  TestClient& neighbour = start(command(kOneCore));
  TestClient& client = start(command("timeout { seconds: 600 } placement { automatic: true }"));
  client.send("widen {}");
  run_until([&] { return client.progress.state() == v1::QUEUED; });
  EXPECT_TRUE(client.answers.empty());

  neighbour.send_result(kResult);
  const v1::Lease wide = next_answer(client).lease();
  EXPECT_THAT(wide.cpus(), SizeIs(2));
  EXPECT_LT(from_proto(wide.duration()), std::chrono::seconds(600));
  client.send_result(kResult);
  EXPECT_EQ(next_answer(client).run().spec().placement().cores(), 2U);
}

TEST_F(HeldRuns, WideningTwiceFailsTheRun) {
  TestClient& client = start(command("placement { automatic: true }"));
  client.send("widen {}");
  EXPECT_TRUE(next_answer(client).has_lease());
  client.send("widen {}");
  EXPECT_TRUE(next_answer(client).has_stop());
  client.send_result(kStopped);
  EXPECT_EQ(next_answer(client).run().error().code(), v1::Error::INVALID);
}

TEST_F(HeldRuns, EnclosedRunWidensToTheEnclosingRunsCores) {
  TestClient& outer = start(command(kBothCores));
  TestClient& inner = start(command("placement { automatic: true }", outer.run_id));
  inner.send("widen {}");
  EXPECT_THAT(next_answer(inner).lease().cpus(), SizeIs(2));
}

TEST_F(HeldRuns, EndOfTheEnclosingRunCancelsOnlyUnfinishedEnclosedRuns) {
  TestClient& outer = start(command(kBothCores));
  TestClient& unfinished = start(command(kOneCore, outer.run_id));
  TestClient& finished = start(command(kOneCore, outer.run_id));
  finished.send_result(kResult);
  await_release(finished);

  outer.send_result(kResult);
  EXPECT_TRUE(next_answer(unfinished).has_stop());
  unfinished.send_result(kStopped);
  EXPECT_EQ(next_answer(unfinished).run().state(), v1::CANCELLED);
  EXPECT_EQ(stored_state(finished), v1::DONE);
}

TEST_F(HeldRuns, AnswerWaitsWhileAnotherProgramWritesToTheStore) {
  TestClient& client = start(command(kOneCore));
  Database other(store_path(state_dir_), Database::Access::kWrite);
  Database::Transaction writing(other);
  client.send_result(kResult);
  run_until([&] { return client.progress.state() == v1::DONE; });
  EXPECT_THAT(client.progress.activity(), HasSubstr("waiting to store the run"));
  EXPECT_TRUE(client.answers.empty());

  writing.commit();
  EXPECT_FALSE(next_answer(client).has_store_error());
  EXPECT_EQ(stored_state(client), v1::DONE);
}

TEST_F(HeldRuns, AcceptedRunIsAnsweredAtOnceAndStoredWhenTheStoreWorksAgain) {
  TestClient& client = start(command(kOneCore));
  remove_all(state_dir_);
  scratch_.write("state", "a file where the store's folder should be");
  client.send_result(kResult);
  const v1::Response answer = next_answer(client);
  EXPECT_EQ(answer.run().state(), v1::DONE);
  EXPECT_EQ(answer.store_error().code(), v1::Error::STORE);

  remove_all(state_dir_);
  await_release(client);
  EXPECT_EQ(stored_state(client), v1::DONE);
}

TEST_F(HeldRuns, RunWithoutAStoreIsMeasuredButNeverAccepted) {
  scratch_.write("state", "a file where the store's folder should be");
  TestClient& client = ask(command(kOneCore));
  client.run_id = next_answer(client).lease().run_id();
  ASSERT_NE(runs_.held(client.run_id), nullptr);
  client.send_result(kResult);
  EXPECT_EQ(next_answer(client).store_error().code(), v1::Error::STORE);
  await_release(client);
}

TEST_F(HeldRuns, ShutdownInterruptsCommandsAndLeavesSumsQueued) {
  TestClient& running = start(command(kBothCores));
  TestClient& queued = submit(command(kOneCore));
  TestClient& sum = submit("submit { spec { sum {} } }");
  runs_.shut_down();
  EXPECT_EQ(stored_state(running), v1::INTERRUPTED);
  EXPECT_EQ(stored_state(queued), v1::INTERRUPTED);
  EXPECT_EQ(stored_state(sum), v1::QUEUED);
  EXPECT_THAT(next_answer(sum).error().message(), HasSubstr("stays queued"));
}

}  // namespace
}  // namespace counters::service
