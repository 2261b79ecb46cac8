// The properties of driver.headers and driver.send-engine.
#pragma once

#include "hw_tests/driver/search.h"
#include "src/transport/properties/implementation.h"

namespace ibverify::driver {

std::vector<Property> HeaderProperties();
std::vector<Property> SendEngineProperties();

// hfi1 behind the interfaces that the reference's own properties take.
transport::Implementation Hfi1Implementation(Case& owner);

// One queue pair against a peer that acknowledges, refuses, reads and falls silent.
void FollowsTheProtocol(Case& owner);

// A queue pair that has negotiated TID RDMA, as requester and as responder, against a peer that
// loses packets.
void RequestsByTidRdma(Case& owner);
void AnswersByTidRdma(Case& owner);

}  // namespace ibverify::driver
