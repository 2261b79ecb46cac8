// The path MTU of a flow. No header states it, but each First and Middle packet fills it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "verify/packets/findings.h"

namespace ibverify::packets {

// In rising order.
inline std::span<const int> LegalMtus(bool omni_path) {
  static constexpr std::array kMtus{256, 512, 1024, 2048, 4096, 8192, 10240};
  return std::span(kMtus).first(omni_path ? 7 : 5);
}

// How many packets, and so PSNs, a message takes.
inline int64_t PacketsOf(uint32_t length, int mtu) {
  if (length == 0) return 1;
  // Every MTU but Omni-Path's largest is a power of two, and dividing is slow.
  const auto size = static_cast<uint32_t>(mtu);
  return 1 +
         ((size & (size - 1)) == 0 ? (length - 1) >> std::countr_zero(size) : (length - 1) / size);
}

class PathMtu {
 public:
  explicit PathMtu(bool omni_path) : omni_path_(omni_path) {}

  int value() const { return value_; }  // 0 until a packet shows it.
  std::span<const int> legal() const { return LegalMtus(omni_path_); }
  void Forget() { *this = PathMtu(omni_path_); }

  // Makes the packet's size unknown if it is at fault, so that it is blamed once.
  void Observe(Segment& packet, Findings& findings) {
    if (!packet.has_size()) return;
    if (packet.opcode().ends_message()) {
      ObserveEnd(packet, findings);
    } else if (packet.payload != value_) {
      ObserveNewSize(packet, findings);
    } else {
      rival_ = 0;
    }
  }

 private:
  void ObserveEnd(Segment& packet, Findings& findings) {
    if (value_ == 0 && packet.payload > largest_size_) {
      largest_size_ = packet.payload;
      largest_ = packet;
    } else if (value_ != 0 && packet.payload > value_) {
      findings.Add(Cause::kOverMtu, packet, {packet.payload, value_});
      packet.payload = Segment::kUnknownSize;
    }
  }

  void ObserveNewSize(Segment& packet, Findings& findings) {
    // Two in a row outvote the MTU so far, which may itself have come from a bad packet.
    if (value_ != 0 && packet.payload != rival_) {
      findings.Add(Cause::kChangedMtu, packet, {packet.payload, value_});
      rival_ = packet.payload;
      packet.payload = Segment::kUnknownSize;
      return;
    }
    value_ = packet.payload;
    if (largest_size_ > value_) findings.Add(Cause::kOverMtu, largest_, {largest_size_, value_});
    largest_size_ = rival_ = 0;
  }

  bool omni_path_;
  int value_ = 0;
  int rival_ = 0;
  int largest_size_ = 0;  // Of the packets that came before the MTU was known.
  Mark largest_;
};

}  // namespace ibverify::packets
