// Small fabrics in which single losses matter. Call these inside a property.
#pragma once

#include "src/fabric/fabric.h"
#include "verify/resilience/loss.h"

namespace ibverify {

// Up to four layers of switches, sparsely and unevenly cabled, with parallel cables, cables within
// a layer, links that are not Active, mixed rates, hosts on upper switches, and LMC. Its tables
// follow shortest paths but for some wrong entries, and may have adaptive groups with stray ports.
Fabric AnyRoutedFabric();

// A few of its switches and cables, hosts' cables included.
Loss AnyLoss(const Topology& topology);

}  // namespace ibverify
