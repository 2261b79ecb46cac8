// Tells frames that a mirror port cut from packets that were sent too short.
//
// A snap length leaves a frame's real size in the capture, but a switch that cuts mirrored frames
// leaves no trace other than this: the short frames all have one size, and no frame is longer.
#pragma once

#include <algorithm>

#include "src/formats/capture/packet.h"

namespace ibverify::packets {

class MirrorCuts {
 public:
  // For every packet. True if it is shorter than its headers say, and a mirror may be the cause.
  bool Add(const capture::Packet& packet) {
    if (packet.has_lids()) return false;
    longest_ = std::max(longest_, packet.wire_size);
    if (packet.size <= packet.wire_size || packet.cut_by_tunnel) return false;
    // A packet with one damaged length field disagrees with itself.
    const bool has_udp = !packet.has_grh && packet.bytes.size() >= packet.bth;
    const uint32_t udp = packet.bth - capture::kUdpSize;
    if (has_udp && capture::Big16(packet.at(udp + 4)) != packet.size - udp) return false;
    if (packet.wire_size + kTags < longest_) return false;
    ++count_;
    shortest_ = std::min(shortest_, packet.wire_size);
    lacks_more_than_icrc_ |= packet.size - packet.wire_size > capture::kIcrcSize;
    confirmed_by_udp_ |= has_udp;
    return true;
  }

  void Add(const MirrorCuts& more) {
    longest_ = std::max(longest_, more.longest_);
    shortest_ = std::min(shortest_, more.shortest_);
    count_ += more.count_;
    lacks_more_than_icrc_ |= more.lacks_more_than_icrc_;
    confirmed_by_udp_ |= more.confirmed_by_udp_;
  }

  uint64_t count() const { return count_; }
  // Once the capture has ended: whether a mirror cut those frames.
  bool AreCuts() const {
    constexpr uint32_t kUsualCut = 256;
    return shortest_ + kTags >= longest_ && lacks_more_than_icrc_ &&
           (count_ > 1 || (confirmed_by_udp_ && longest_ <= kUsualCut));
  }

 private:
  // Sizes count from the IP header, so frames of one size differ by their VLAN tags.
  static constexpr uint32_t kTags = 8;

  uint32_t longest_ = 0;
  uint32_t shortest_ = UINT32_MAX - kTags;
  uint64_t count_ = 0;
  bool lacks_more_than_icrc_ = false;
  bool confirmed_by_udp_ = false;
};

}  // namespace ibverify::packets
