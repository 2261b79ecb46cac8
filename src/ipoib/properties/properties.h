// What any IPoIB receive must do. Each function is one case of a rapidcheck
// property: it draws its inputs, and fails as RC_ASSERT does.
#pragma once

#include "src/ipoib/properties/implementation.h"

namespace ibverify::ipoib {

void ReceiveConservesEveryPageAndByte(const Implementation& implementation);
void ReapingTakesTheIdleAndSparesTheBusy(const Implementation& implementation);

// Draws a size that fits a buffer, half the time within a byte of a threshold or a
// page boundary. It always takes four draws.
uint32_t DrawDatagramSize(const ReceiverOptions& options);
// Whether the packet's head and fragments hold these bytes.
bool Holds(const Packet& packet, std::span<const uint8_t> bytes);

}  // namespace ibverify::ipoib
