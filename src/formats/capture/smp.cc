#include "src/formats/capture/smp.h"

#include "src/fabric/input_error.h"
#include "src/formats/capture/decode.h"

namespace ibverify::capture {
namespace {

constexpr uint32_t kMadSize = 256;
constexpr uint8_t kLidRouted = 0x01;
constexpr uint8_t kDirected = 0x81;
constexpr uint8_t kMaxHops = 63;

bool MayBeSmp(const Packet& packet) {
  constexpr unsigned kManagementVl = 15;
  if (packet.carrier != Carrier::kInfiniBand) return false;
  if (!packet.shows_bth()) return *packet.at(0) >> 4 == kManagementVl;
  return packet.opcode().has(kDeth) && packet.destination_qp() == 0;
}

}  // namespace

void ForEachSmp(Input& input, const std::function<void(const Smp&)>& visit) {
  FrameReader frames(input);
  Packet packet;
  while (const Frame* frame = frames.Next()) {
    if (!Decode(*frame, packet) || !MayBeSmp(packet)) continue;
    const auto fail = [&](std::string_view cause) {
      throw InputError(input.name(), fmt::format("frame {}: {}", frame->number, cause));
    };
    if (!packet.shows_bth() || packet.bytes.size() < packet.payload_offset() + kMadSize) {
      fail("an SMP is cut short; capture whole packets");
    }
    const std::span<const uint8_t> mad = packet.bytes.subspan(packet.payload_offset(), kMadSize);
    if (mad[1] != kLidRouted && mad[1] != kDirected) continue;
    const bool directed = mad[1] == kDirected;
    const uint8_t hops = directed ? mad[7] : 0;
    if (hops > kMaxHops) fail(fmt::format("a directed route of {} hops", hops));
    visit({.frame = frame->number,
           .slid = static_cast<Lid>(packet.slid()),
           .dlid = static_cast<Lid>(packet.dlid()),
           .directed = directed,
           .method = mad[3],
           .status = static_cast<uint16_t>(Big16(&mad[4]) & (directed ? 0x7FFF : 0xFFFF)),
           .transaction_id = Big64(&mad[8]),
           .attribute = Big16(&mad[16]),
           .modifier = Big32(&mad[20]),
           .path = mad.subspan(129, hops),
           .data = mad.subspan(64, 64),
           .mad = mad});
  }
}

}  // namespace ibverify::capture
