#include "exchange/importing/file_text.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "base/descriptor.hpp"
#include "base/failure.hpp"
#include "exchange/importing/lines.hpp"
#include "exchange/run_streams.hpp"

namespace counters::exchange {
namespace {

void check_file_size(std::size_t bytes) {
  if (bytes <= kLargestFileBytes) return;
  throw Malformed(0, "the file is past the limit of {} MiB; split it", kLargestFileBytes >> 20);
}

void read_to_end(int descriptor, std::string& text) {
  std::array<char, 65536> block;
  while (const ssize_t got = read(descriptor, block.data(), block.size())) {
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw Malformed(0, "cannot read it: {}", errno_text());
    check_file_size(text.size() + got);
    text.append(block.data(), got);
  }
}

}  // namespace

FileText read_file_text(const std::string& path) {
  const Descriptor file(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) {
    throw Malformed(0, "cannot read it: {}", errno_text());
  }
  FileText read{.modified = std::time(nullptr)};
  if (S_ISREG(status.st_mode)) {
    check_file_size(status.st_size);
    read.text.reserve(status.st_size);
    read.modified = status.st_mtime;
  }
  read_to_end(file.get(), read.text);
  if (read.text.starts_with("\xff\xfe") || read.text.starts_with("\xfe\xff")) {
    throw Malformed(1, "the file is UTF-16; convert it with iconv -f UTF-16 -t UTF-8");
  }
  remove_byte_order_mark(read.text);
  return read;
}

void remove_byte_order_mark(std::string& text) {
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
}

}  // namespace counters::exchange
