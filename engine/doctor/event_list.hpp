// The events that have a name on this machine, and what trying each one gives.
#pragma once

#include "counters/v1/service.pb.h"

namespace counters::engine {

v1::EventList list_events(const v1::EventsRequest& request);

}  // namespace counters::engine
