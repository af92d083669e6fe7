#include "engine/process/temporary_folder.hpp"

#include <cstdlib>

#include "base/failure.hpp"

namespace counters::engine {

TemporaryFolder::TemporaryFolder() {
  const char* chosen = getenv("TMPDIR");
  const Path parent = absolute(Path(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp"));
  std::string name = parent / "counters-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw Failure(Failure::kInternal, "cannot make a folder in {}: {}; set TMPDIR to another",
                  parent.string(), errno_text());
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  remove_all(path_, ignored);
}

}  // namespace counters::engine
