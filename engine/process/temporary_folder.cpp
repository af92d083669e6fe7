#include "engine/temporary_folder.hpp"

#include <cstdlib>

#include "proto/failure.hpp"

namespace counters::engine {

TemporaryFolder::TemporaryFolder() {
  const char* chosen = getenv("TMPDIR");
  const Path parent = absolute(Path(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp"));
  std::string name = parent / "counters-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw Failure(v1::Error::INTERNAL, "cannot make a folder in {}: {}; set TMPDIR to another",
                  parent.string(), errno_text());
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

}  // namespace counters::engine
