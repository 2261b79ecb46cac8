// Carries the SA's answers of more than one packet, as the kernel's RMPP does.
// ibsim passes on only the first packet, so the whole goes through a file.
#pragma once

#include <string>

#include "hw_tests/equipment/layer/exchange.h"

namespace ibverify::equipment {

// Saves the answer, and writes into its RMPP header where to find it.
void SendWhole(Mad answer, size_t length);
// The whole of an answer that was sent so; otherwise empty.
std::string ReceiveWhole(Mad first_packet);

}  // namespace ibverify::equipment
