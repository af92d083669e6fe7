#pragma once

#include <ctime>
#include <string>

namespace counters::exchange {

struct FileText {
  std::string text;      ///< Without a byte order mark.
  std::time_t modified;  ///< The current time if the file is a pipe.
};

/// Reads a whole file; `-` is standard input. Throws Malformed if the file cannot be read or is
/// larger than kLargestFileBytes.
FileText read_file_text(const std::string& path);

void remove_byte_order_mark(std::string& text);

}  // namespace counters::exchange
