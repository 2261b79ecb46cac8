// The properties of driver.ipoib-receive.
#pragma once

#include "hw_tests/driver/search.h"
#include "src/ipoib/properties/implementation.h"

namespace ibverify::driver {

std::vector<Property> IpoibProperties();

// Linux's IPoIB, on a shared receive queue, behind the interface that the reference's own
// properties take.
ipoib::Implementation IpoibImplementation(Case& owner);

// Reports these known faults.
void KnownLostBuffer(Case& owner, uint64_t id);
void KnownBusyReap(Case& owner, uint32_t qp, ipoib::Time idle);

}  // namespace ibverify::driver
