// The part of a packet that an adapter adds: padding and the ICRC.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/transport/header_builder.h"

namespace ibverify::transport {

// Appends all that the packet's length field counts. The ICRC and tail byte of
// 16B are left zero: hfi1 leaves them to the adapter, and does not define them.
void AppendPacket(const Header& header, std::span<const uint8_t> payload,
                  std::vector<uint8_t>& wire);

}  // namespace ibverify::transport
