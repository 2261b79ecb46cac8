// What an SM must have set in the ports that it reaches. Both cost O(ports x ports of a switch).
#pragma once

#include "hw_tests/scenarios/observe.h"
#include "verify/evidence/result.h"

namespace ibverify::scenarios {

// sm.subnet-up: links are Active with the MTU and the VLs that both ends can carry, and end ports
// know the SM's LID and the subnet's prefix.
Result CheckSubnetUp(const Reach& reach, const SmConfig& config);

// sm.qos: every SL maps to a VL that its link has, and to the configured one where that exists.
// `engine_maps_sls` leaves the choice to the routing engine. Skipped with QoS off.
Result CheckQos(const Reach& reach, const SmConfig& config, bool engine_maps_sls);

uint64_t SubnetPrefix(const SmConfig& config);

}  // namespace ibverify::scenarios
