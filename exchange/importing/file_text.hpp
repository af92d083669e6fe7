#pragma once

#include <ctime>
#include <string>

namespace counters::exchange {

struct FileText {
  std::string text;      ///< Without a byte order mark.
  std::time_t modified;  ///< Now, for a pipe.
};

/// `-` is standard input. Throws Malformed, also past kLargestFileBytes.
FileText read_file_text(const std::string& path);

}  // namespace counters::exchange
