// What the stateful checks need to know of a packet.
#pragma once

#include <chrono>
#include <cstdint>

#include "src/formats/capture/opcode.h"

namespace ibverify::packets {

using capture::Opcode;
using capture::Part;
using capture::Verb;

// Enough to name a packet in a finding.
struct Mark {
  uint64_t frame = 0;
  uint32_t psn = 0;
  uint8_t code = 0;

  const Opcode& opcode() const { return capture::kOpcodes[code]; }
};

struct Segment : Mark {
  static constexpr int kUnknownSize = -1;

  std::chrono::nanoseconds time{};
  int payload = kUnknownSize;  // Unknown where the packet's own lengths disagree.
  bool has_reth = false;       // False too where the snap length cut it off.
  uint32_t dma_length = 0;
  uint64_t address = 0;

  bool has_size() const { return payload != kUnknownSize; }
  bool is_whole_read() const { return has_reth && opcode().verb == Verb::kRead; }
};

}  // namespace ibverify::packets
