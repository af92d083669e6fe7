// Feeds bytes to a real service over a socket pair. It must answer in whole frames, let the client
// go, and serve the next one. An input with an even first byte is one request, which gets its
// frame here; any other is a raw stream.
#include <google/protobuf/stubs/logging.h>
#include <sys/socket.h>

#include <cstdlib>

#include "base/process.hpp"
#include "daemon/service.hpp"
#include "proto/framing.hpp"

namespace counters::service {
namespace {

/// Its cores exist only on paper and its worker ends at once, so nothing is measured.
Service& shared_service() {
  static Service service([] {
    silence_protobuf();
    const char* scratch = getenv("COUNTERS_FUZZ_DIR");
    if (scratch == nullptr) abort();
    return Options{.state_dir = std::filesystem::path(scratch) / "state",
                   .cores = synthetic_cores("core:1 pu:1"),
                   .limits = {.queued_per_user = 8, .stall = std::chrono::milliseconds(20)},
                   .worker = "/bin/true",
                   .root = scratch};
  }());
  return service;
}

std::vector<v1::Response> converse(const std::string& bytes, User user) {
  auto [client, served] = socket_pair();
  send_all(client.get(), bytes);
  shutdown(client.get(), SHUT_WR);
  shared_service().serve(std::move(served), user);
  shared_service().run();
  ResponseReader reader;
  for (std::string some; !(some = receive_some(client.get())).empty();) reader.feed(some);
  std::vector<v1::Response> responses;
  while (auto response = reader.next()) responses.push_back(std::move(*response));
  return responses;
}

void check(std::string input) {
  constexpr User kFuzzed = 70001;
  constexpr User kBystander = 70002;
  const bool is_request = input.front() % 2 == 0;
  input.erase(0, 1);
  for (const v1::Response& response :
       converse(is_request ? frame_response(input) : input, kFuzzed)) {
    if (response.error().code() == v1::Error::INTERNAL) abort();
    if (response.error().code() == v1::Error::STORE) abort();
  }
  v1::Request request;
  request.mutable_list();
  const std::vector<v1::Response> answers = converse(frame(request), kBystander);
  if (answers.size() != 1 || !answers[0].has_runs() || !answers[0].runs().runs().empty()) abort();
}

}  // namespace
}  // namespace counters::service

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0) counters::service::check({data, data + size});
  return 0;
}
