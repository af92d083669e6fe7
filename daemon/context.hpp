// What the parts of one service share.
#pragma once

#include <string>

#include "daemon/scheduling/core_pool.hpp"
#include "daemon/store/store.hpp"

namespace counters::service {

struct Context {
  explicit Context(Options given) : options(std::move(given)) {}

  void log_info(const std::string& message) const;
  void log_error(const std::string& message) const;

  const Options options;
  EventLoop loop;
  Store store{options.state_dir};
  CorePool cores{loop, options};
};

}  // namespace counters::service
