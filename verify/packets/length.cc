#include "verify/packets/length.h"

#include <algorithm>
#include <optional>

#include "verify/packets/path_mtu.h"

namespace ibverify::packets {
namespace {

using capture::Big16;
using capture::Carrier;
using capture::Packet;

bool FitsFrame(const Packet& packet) {
  constexpr uint32_t kVcrcSize = 2;
  // Ethernet frames may go on with padding, an FCS or a tap's trailer.
  if (!packet.has_lids()) return packet.size <= packet.wire_size;
  return packet.size == packet.wire_size ||
         (packet.carrier == Carrier::kInfiniBand && packet.size + kVcrcSize == packet.wire_size);
}

std::optional<int> FixedPayload(Verb verb) {
  if (verb == Verb::kSend || verb == Verb::kWrite || verb == Verb::kReadResponse) return {};
  return verb == Verb::kAtomicWrite ? 8 : 0;
}

Fault Found(Cause cause, int64_t found = 0, int64_t expected = 0) {
  return {cause, {found, expected}};
}

}  // namespace

std::optional<Fault> CheckFraming(const Packet& packet, bool was_cut) {
  constexpr uint8_t kMoreFragments = 0x20;
  if (packet.carrier == Carrier::kRoceIpv4 && (*packet.at(6) & kMoreFragments) != 0) {
    return Found(Cause::kFragmented);
  }
  if (!was_cut && !FitsFrame(packet)) {
    const uint32_t vcrc = packet.carrier == Carrier::kInfiniBand ? packet.wire_size & 2 : 0;
    return Found(Cause::kOuterLength, packet.wire_size - vcrc, packet.size);
  }
  const uint32_t least = packet.bth + capture::kBthSize + packet.trailer_size();
  if (packet.size < least) return Found(Cause::kTooShort, packet.size, least);
  if (packet.bytes.size() < packet.bth) return {};

  const uint32_t from_bth = packet.size - packet.bth;
  if (packet.has_grh) {
    const uint32_t stated = Big16(packet.grh() + 4);
    if (stated != from_bth) return Found(Cause::kGrhLength, stated, from_bth);
  } else if (!packet.has_lids()) {
    const uint32_t stated = Big16(packet.at(packet.bth - 4));
    const uint32_t actual = capture::kUdpSize + from_bth;
    if (stated != actual) return Found(Cause::kUdpLength, stated, actual);
  }
  return {};
}

std::optional<Fault> CheckPayload(const Packet& packet, const Segment& segment) {
  const Opcode& opcode = segment.opcode();
  const int payload = packet.payload_size();
  const int pad = static_cast<int>(packet.pad());
  if (payload < 0) return Found(Cause::kTooShort, packet.size, int64_t{packet.size} - payload);
  // 16B pads the whole packet, and its length field cannot express a misaligned one.
  if (!packet.is_16b()) {
    if ((payload + pad) % 4 != 0) return Found(Cause::kUnaligned, payload + pad);
    if (pad != 0 && !opcode.ends_message()) return Found(Cause::kPaddedMiddle, pad);
  }
  if (const std::optional<int> fixed = FixedPayload(opcode.verb); fixed && payload != *fixed) {
    return Found(Cause::kWrongPayload, payload, *fixed);
  }
  const std::span<const int> mtus = LegalMtus(packet.is_opa());
  if (payload > mtus.back()) return Found(Cause::kOverMtu, payload, mtus.back());
  if (!opcode.ends_message() && std::ranges::find(mtus, payload) == mtus.end()) {
    return Found(Cause::kIllegalMtu, payload);
  }
  if (opcode.part == Part::kLast && payload == 0) return Found(Cause::kEmptyLast);

  if (!segment.has_reth || opcode.verb == Verb::kFlush) return {};
  const int64_t declared = segment.dma_length;
  if (declared > int64_t{1} << 31) return Found(Cause::kOversizeMessage, declared);
  if (opcode.verb != Verb::kWrite) return {};
  if (opcode.part == Part::kOnly && payload != declared) {
    return Found(Cause::kWriteLength, payload, declared);
  }
  if (opcode.part == Part::kFirst && payload >= declared) {
    return Found(Cause::kWriteOverrun, payload, declared);
  }
  return {};
}

}  // namespace ibverify::packets
