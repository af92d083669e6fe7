#include "engine/workloads/held_cores.hpp"

#include <algorithm>

namespace counters::engine {

Place place_of(const v1::Lease& lease) {
  return {{lease.cpus().begin(), lease.cpus().end()},
          {lease.siblings().begin(), lease.siblings().end()}};
}

HeldCores::HeldCores(const v1::Lease& lease, Widen widen)
    : narrow_(place_of(lease)),
      wide_cpus_(lease.wide_cpus().begin(), lease.wide_cpus().end()),
      widen_(std::move(widen)) {}

const Place& HeldCores::wide() {
  if (wide_) return *wide_;
  const auto began = std::chrono::steady_clock::now();
  wide_ = place_of(widen_());
  waited_ = std::chrono::steady_clock::now() - began;
  if (std::ranges::count(wide_->cpus, narrow_.cpus.front()) == 0) {
    narrow_ = {{wide_->cpus.back()}, wide_->siblings};
  }
  return *wide_;
}

}  // namespace counters::engine
