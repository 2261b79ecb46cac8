// What any header builder and send engine must do. Each function is one case of a
// rapidcheck property: it draws its inputs, and fails as RC_ASSERT does.
#pragma once

#include <random>
#include <string>

#include "src/transport/properties/implementation.h"

namespace ibverify::transport {

void HeadersDecodeToWhatWasBuilt(const Implementation& implementation);
void HeadersAreReusedOnlyWhenNothingElseChanges(const Implementation& implementation);

// Returns the packets as a pcap file, for the caller to hold against packet.*.
std::string EngineDeliversUnderRefusalsAndYields(const Implementation& implementation);
void EngineLoopsBackExactlyThePortsOwnLids(const Implementation& implementation);
void EngineYieldsOnceItsSliceHasPassed(const Implementation& implementation);

// Runs the first `qps` queue pairs, in any order and context, until none is scheduled.
void RunAllInAnyOrder(EngineUnderTest& engine, size_t qps, Surroundings& world,
                      std::minstd_rand& random);

}  // namespace ibverify::transport
