#include "daemon/context.hpp"

#include <spdlog/logger.h>

#include "base/text.hpp"

namespace counters::service {

void Context::log_info(const std::string& message) const {
  if (options.logger) options.logger->log(spdlog::level::info, printable(message));
}

void Context::log_error(const std::string& message) const {
  if (options.logger) options.logger->log(spdlog::level::err, printable(message));
}

}  // namespace counters::service
