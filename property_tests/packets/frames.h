// Puts the model's packets on each kind of wire.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "property_tests/packets/conversation.h"

namespace ibverify::model {

enum class Wire : uint8_t {
  kRoceIpv4,
  kRoceIpv6,
  kRoceV1,
  kInfiniBand,
  kInfiniBandGlobal,
  kOpa9B,
  kOpa16B,
};

struct WireFrame {
  std::vector<uint8_t> bytes;
  size_t network = 0;  // Where the IP header, GRH or LRH starts.
  size_t bth = 0;
};

WireFrame FrameOf(const Sent& packet, Wire wire);
std::vector<WireFrame> FramesOf(std::span<const Sent> packets, Wire wire);
// Gives an edited RoCE frame the right ICRC again.
void Reseal(WireFrame& frame, Wire wire);

uint32_t LinkTypeOf(Wire wire);
// A pcap file with the frames a microsecond apart.
std::string CaptureOf(std::span<const WireFrame> frames, uint32_t link_type,
                      size_t snap_length = SIZE_MAX);
std::string CaptureOf(std::span<const Sent> packets, Wire wire = Wire::kRoceIpv4);

}  // namespace ibverify::model
