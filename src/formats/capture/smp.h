// The subnet management packets of a native InfiniBand capture, as a MAD trace.
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "src/fabric/ids.h"
#include "src/formats/input/input.h"

namespace ibverify::capture {

// The spans are valid during the visit alone.
struct Smp {
  uint64_t frame = 0;
  Lid slid{};  // Of the LRH; permissive on a directed route.
  Lid dlid{};
  bool directed = false;
  uint8_t method = 0;   // 0x01 Get, 0x02 Set, 0x81 GetResp.
  uint16_t status = 0;  // Without the direction bit.
  uint64_t transaction_id = 0;
  uint16_t attribute = 0;
  uint32_t modifier = 0;
  std::span<const uint8_t> path;  // The exit port of each hop of a directed route.
  std::span<const uint8_t> data;  // The attribute's 64 bytes.
  std::span<const uint8_t> mad;   // All 256 bytes.
};

// Visits each SMP of a pcap or pcapng file in order, and passes over all other
// traffic. Throws InputError on an SMP that is cut short or malformed, as the
// trace would be incomplete.
void ForEachSmp(Input& input, const std::function<void(const Smp&)>& visit);

}  // namespace ibverify::capture
