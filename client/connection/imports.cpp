#include "client/connection/imports.hpp"

#include <malloc.h>

#include "proto/errors.hpp"

namespace counters::client {

// Protobuf parses concatenated RunSets as one RunSet, so each run is serialised on its own.
void append_run(v1::Run run, Pieces& pieces) {
  v1::RunSet alone;
  *alone.add_runs() = std::move(run);
  const std::string bytes = alone.SerializeAsString();
  for (std::string_view rest = bytes; !rest.empty();) {
    if (pieces.empty() || pieces.back().size() == kPartBytes) {
      pieces.emplace_back().reserve(kPartBytes);
    }
    const std::string_view part = rest.substr(0, kPartBytes - pieces.back().size());
    pieces.back() += part;
    rest.remove_prefix(part.size());
  }
}

v1::Imported send_imports(Pieces pieces, Link& link) {
#ifdef __GLIBC__
  // Return freed memory to the system. An embedded service's thread allocates from its own malloc
  // arena, so it cannot reuse the memory that this thread has freed.
  malloc_trim(0);
#endif
  v1::Request request;
  v1::Response response;
  for (; !pieces.empty(); pieces.pop_front()) {
    request.mutable_import_runs()->set_data(std::move(pieces.front()));
    request.mutable_import_runs()->set_last(pieces.size() == 1);
    response = link.ask(request);
  }
  return std::move(*response.mutable_imported());
}

v1::Response store_run(v1::Run run, Link& link) {
  v1::Response response;
  try {
    Pieces pieces;
    append_run(run, pieces);
    send_imports(std::move(pieces), link);
  } catch (const Failure& failure) {
    *response.mutable_store_error() = to_error(failure);
  }
  *response.mutable_run() = std::move(run);
  return response;
}

}  // namespace counters::client
