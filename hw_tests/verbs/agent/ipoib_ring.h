// Our IPoIB receive, fed by a real shared receive queue.
#pragma once

#include "hw_tests/verbs/agent/endpoint.h"

namespace ibverify::verbs {

struct IpoibOutcome {
  std::vector<Arrival> packets;  // A dropped one has its completion's status alone.
  IpoibCounts counts;
};

// Calls `ready` once the ring is posted, and takes one completion for each message.
IpoibOutcome ReceiveAsIpoib(const Endpoint& endpoint, const Orders& orders,
                            const std::function<void()>& ready);

}  // namespace ibverify::verbs
