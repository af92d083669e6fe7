// How the service scales: a store of 100,000 runs beside one of 1,000, many clients at once, and
// the idle daemon. Exits with 1 if a target is missed.
#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <random>
#include <thread>

#include "analysis/statistics/median.hpp"
#include "base/quantities.hpp"
#include "daemon.hpp"
#include "daemon/store/store.hpp"

namespace counters::bench {
namespace {

bool all_met = true;

void report(const std::string& what, double figure, double target, const std::string& detail) {
  all_met = all_met && figure <= target;
  fmt::print("{:<34}{:>8.2f}  at most {:<4} {:<7}{}\n", what, figure, target,
             figure <= target ? "met" : "MISSED", detail);
}

double seconds_for(const std::function<void()>& work) {
  const auto begin = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count();
}

/// Copies of a real run, a minute apart. Each label has 20; the oldest 20 have a case of their own.
std::vector<std::string> fill_store(const Daemon& daemon, const v1::Run& model, int count) {
  constexpr int kBatch = 1000;
  std::mt19937_64 random(count);
  service::Store store(daemon.folder());
  std::vector<std::string> ids;
  for (int first = 0; first < count; first += kBatch) {
    std::vector<v1::Run> runs(kBatch, model);
    for (v1::Run& run : runs) {
      const auto index = std::ssize(ids);
      run.set_id(ids.emplace_back(fmt::format("{:016x}{:016x}", random(), random())));
      run.set_label(fmt::format("commit-{}", index / 20));
      run.mutable_submitted()->set_seconds(60 * index);
      if (index >= 20) continue;
      run.mutable_cases(0)->set_name("rare");
      run.mutable_cases(0)->set_key("rare");
    }
    store.save(runs, geteuid(), false);
  }
  return ids;
}

struct Filled {
  Filled(const v1::Run& model, int count) : ids(fill_store(daemon, model, count)) {}
  Daemon daemon;
  std::vector<std::string> ids;
  Client client{daemon};
};

void compare_stores(Filled& small, Filled& large) {
  std::mt19937 random(1);
  const auto any = [&](const Filled& store) { return 20 + random() % (store.ids.size() - 20); };
  const std::pair<const char*, std::function<std::string(const Filled&)>> queries[] = {
      {"list", [](auto&) { return "list {}"; }},
      {"list, a page in the middle",
       [&](auto& s) { return fmt::format("list {{ page: '{}.0' }}", any(s) * 60'000'000); }},
      {"list --label",
       [&](auto& s) { return fmt::format("list {{ label: 'commit-{}' }}", any(s) / 20); }},
      {"list --case, common", [](auto&) { return "list { case_name: 'scalar' }"; }},
      {"list --case, rare", [](auto&) { return "list { case_name: 'rare' }"; }},
      {"list --state, none", [](auto&) { return "list { states: FAILED }"; }},
      {"history, rare", [](auto&) { return "history { name: 'rare' }"; }},
      {"history, newest 200 of all", [](auto&) { return "history { name: 'scalar' }"; }},
      {"a label's cases",
       [&](auto& s) { return fmt::format("labelled: 'commit-{}'", any(s) / 20); }},
      {"show", [&](auto& s) { return fmt::format("get {{ name: '{:.12}' }}", s.ids[any(s)]); }}};
  for (const auto& [name, query] : queries) {
    std::vector<double> times[2];
    for (int trial = 0; trial < 1000; ++trial) {
      Filled& store = trial % 2 == 0 ? small : large;
      const v1::Request request = request_of(query(store));
      times[trial % 2].push_back(1e6 * seconds_for([&] { store.client.ask(request); }));
    }
    const double few = analysis::median(times[0]);
    const double many = analysis::median(times[1]);
    report(name, many / few, 2,
           fmt::format("{:.0f} us with 100,000 runs, {:.0f} with 1,000", many, few));
  }
}

void query_during_a_run(Filled& store) {
  store.client.ask(request_of("submit { spec { sum {} budget { seconds: 600 } } detach: true }"));
  const v1::Request requests[] = {request_of("list {}"), request_of("status {}"),
                                  request_of("get { name: '" + store.ids[0] + "' }")};
  std::atomic<int> errors = 0;
  const double seconds = seconds_for([&] {
    std::vector<std::jthread> clients(200);
    for (std::jthread& thread : clients) {
      thread = std::jthread([&] {
        try {
          Client client(store.daemon);
          for (int turn = 0; turn < 60; ++turn) client.ask(requests[turn % 3]);
        } catch (const std::exception&) {
          ++errors;
        }
      });
    }
  });
  if (store.client.ask(request_of("cancel { name: 'last' }")).summary().state() != v1::CANCELLED) {
    ++errors;
  }
  report("errors among 200 clients", errors, 0,
         fmt::format("12,000 requests in {:.1f} s", seconds));
}

void watch_idle(const Daemon& daemon) {
  std::this_thread::sleep_for(std::chrono::seconds(2));
  const std::int64_t before = daemon.status("voluntary_ctxt_switches");
  std::this_thread::sleep_for(std::chrono::seconds(20));
  report("idle wake-ups in 20 s", double(daemon.status("voluntary_ctxt_switches") - before), 0, "");
  report("idle resident MB", double(daemon.status("VmRSS")) * 1024 / 1e6, 30,
         "after all of the above");
}

v1::Run measure_model() {
  const Daemon daemon;
  Client client(daemon);
  std::vector<double> seconds(5);
  for (double& each : seconds) {
    each = seconds_for([&] { client.ask(request_of("submit { spec { sum {} } }")); });
  }
  report("default run, seconds", std::ranges::max(seconds), 3, "the longest of five");
  return client
      .ask(request_of("submit { spec { sum { variants: ['scalar', 'simd'] } repeat: 3 } }"))
      .run();
}

}  // namespace
}  // namespace counters::bench

int main() {
  using namespace counters::bench;
  const counters::v1::Run model = measure_model();
  Filled small(model, 1000);
  Filled large(model, 100'000);
  compare_stores(small, large);
  query_during_a_run(large);
  watch_idle(large.daemon);
  return all_met ? 0 : 1;
}
