#include "src/transport/properties/packets.h"

#include <rapidcheck/Assertions.h>

#include <cstring>

#include "src/draw/draw.h"
#include "src/draw/noise.h"
#include "src/formats/capture/decode.h"
#include "src/transport/capture_device.h"

namespace ibverify::transport {

Path DrawPath() {
  const bool is_16b = DrawFlag();
  const uint8_t lmc = Draw(0, 7);
  const bool multicast = DrawFlag();
  Path path{.format = is_16b ? HeaderFormat::k16B : HeaderFormat::k9B,
            .service = DrawFlag() ? Service::kUc : Service::kRc,
            .port = {.lid = Draw(128, is_16b ? 0x7FFFFF : 0x7FFF) >> lmc << lmc, .lmc = lmc},
            .source_path_bits = static_cast<uint8_t>(Draw(0, (1 << lmc) - 1)),
            .dlid = is_16b ? Draw(multicast ? 0xF00000 : 0x800000, 0xFFFFFE) : Draw(0x8000, 0xBFFF),
            .sl = static_cast<uint8_t>(Draw(0, 15)),
            .vl = static_cast<uint8_t>(Draw(0, is_16b ? 31 : 15)),
            .pkey = static_cast<uint16_t>(Draw(0, 0xFFFF)),
            .destination_qp = Draw(2, 0xFFFFFF)};
  // It is drawn either way, so that shrinking the flag leaves the later draws as they were.
  GlobalRoute route{.flow_label = Draw(0, 0xFFFFF),
                    .traffic_class = static_cast<uint8_t>(Draw(0, 255)),
                    .hop_limit = static_cast<uint8_t>(Draw(0, 255))};
  const std::span<const uint8_t> gids = DrawNoise(32);
  std::memcpy(route.sgid.data(), &gids[0], 16);
  std::memcpy(route.dgid.data(), &gids[16], 16);
  if (DrawFlag()) path.global = route;
  return path;
}

Operation DrawOperation(Service service) {
  const uint32_t index = Draw(0, service == Service::kRc ? 22 : 11);
  return static_cast<Operation>(index + (index >= 21));  // 0x15 is reserved.
}

Extensions ExtensionsAt(uint16_t noise_offset) {
  Extensions extensions;
  std::memcpy(&extensions, NoiseAt(noise_offset, sizeof extensions).data(), sizeof extensions);
  extensions.msn &= 0xFFFFFF;
  return extensions;
}

Bytes RecordOf(const OutgoingPacket& packet) {
  Bytes record;
  record.reserve(packet.payload.size() + 2 * sizeof(Header));
  MakeErfRecord(Link::kOmniPath, {}, packet, record);
  return record;
}

capture::Packet Decoded(const Bytes& record) {
  capture::Packet packet;
  capture::Frame frame;
  frame.link_type = kErfLinkType;
  frame.bytes = record;
  frame.wire_size = record.size();
  RC_ASSERT(Decode(frame, packet));
  RC_ASSERT(packet.shows_bth());
  return packet;
}

std::span<const uint8_t> PayloadOf(const capture::Packet& packet) {
  const int size = packet.payload_size();
  RC_ASSERT(size >= 0);
  RC_ASSERT(packet.size <= packet.bytes.size());
  return packet.bytes.subspan(packet.payload_offset(), size);
}

}  // namespace ibverify::transport
