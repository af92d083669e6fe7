#include "profile/tracking/occupancy.hpp"

namespace counters::profile {

void Occupancy::advance_to(std::uint64_t time) {
  if (time <= now_) return;
  const auto passed = static_cast<double>(time - now_);
  now_ = time;
  const int running = crowd_of(Activity::kRunning).threads;
  Crowd& ready = crowd_of(Activity::kReady);
  Crowd& idle = ready.threads > 0 ? ready : crowd_of(Activity::kAsleep);
  if (running > 0) {
    overlap_ += passed * (running - 1);
  } else if (idle.threads > 0) {
    idle.shared += passed / idle.threads;
  }
}

Occupancy::Stay Occupancy::begin(Activity activity) {
  ++crowd_of(activity).threads;
  return {activity, now_, crowd_of(activity).shared};
}

Occupancy::Length Occupancy::end(const Stay& stay) {
  Crowd& crowd = crowd_of(stay.activity);
  --crowd.threads;
  return {static_cast<double>(now_ - stay.since), crowd.shared - stay.shared_before};
}

}  // namespace counters::profile
