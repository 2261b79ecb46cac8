// Finds the cables and switches that a user names.
#pragma once

#include <span>
#include <string>

#include "verify/resilience/loss.h"

namespace ibverify {

// A cable is NODE:PORT, with a port number or a cage label, or just an adapter that has one cable.
// A switch may also be a host list of switches. Throws InputError on a name that fits nothing.
Loss ParseLoss(const Topology& topology, std::span<const std::string> cables,
               std::span<const std::string> switches);

}  // namespace ibverify
