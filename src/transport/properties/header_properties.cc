// A header builder against the checker's decoder.
#include <rapidcheck/Assertions.h>

#include <algorithm>

#include "src/draw/draw.h"
#include "src/draw/noise.h"
#include "src/transport/properties/packets.h"
#include "src/transport/properties/properties.h"

namespace ibverify::transport {
namespace {

using capture::Big16;
using capture::Big32;
using capture::Big64;

bool Becn(const capture::Packet& packet) {
  return packet.is_16b() ? *packet.at(3) >> 7 : *packet.at(packet.bth + 4) >> 6 & 1;
}
bool MigReq(const capture::Packet& packet) {
  return packet.is_16b() ? *packet.at(packet.bth + 4) >> 7 : *packet.at(packet.bth + 1) >> 6 & 1;
}

void AssertAddressed(const capture::Packet& packet, const Path& path) {
  const bool is_16b = path.format == HeaderFormat::k16B;
  RC_ASSERT(packet.is_16b() == is_16b);
  RC_ASSERT(packet.dlid() == path.dlid);
  RC_ASSERT(packet.slid() == path.port.lid + path.source_path_bits);
  RC_ASSERT((is_16b ? capture::Little32(packet.at(4)) >> 20 & 31 : *packet.at(0) >> 4) == path.vl);
  RC_ASSERT(is_16b || *packet.at(1) >> 4 == path.sl);
  RC_ASSERT(Big16(packet.at(packet.bth + 2)) == path.pkey);
  RC_ASSERT(packet.destination_qp() == path.destination_qp);
  RC_ASSERT(packet.has_grh == (path.global && (!is_16b || path.dlid >= 0xF00000)));
  if (!packet.has_grh) return;
  const GlobalRoute& route = *path.global;
  RC_ASSERT(Big32(packet.grh()) == (6U << 28 | route.traffic_class << 20 | route.flow_label));
  RC_ASSERT(Big16(packet.grh() + 4) == packet.size - packet.bth);
  RC_ASSERT(packet.grh()[7] == route.hop_limit);
  RC_ASSERT(std::equal(route.sgid.begin(), route.sgid.end(), packet.grh() + 8));
  RC_ASSERT(std::equal(route.dgid.begin(), route.dgid.end(), packet.grh() + 24));
}

void AssertExtended(const capture::Packet& packet, const Extensions& put) {
  const capture::Opcode& opcode = packet.opcode();
  const uint8_t* first = packet.at(packet.bth + capture::kBthSize);
  const uint8_t* end = packet.at(packet.payload_offset());
  if (opcode.has(capture::kReth) || opcode.has(capture::kAtomicEth)) {
    RC_ASSERT(Big64(first) == put.remote_address);
    RC_ASSERT(Big32(first + 8) == put.rkey);
  }
  RC_ASSERT(!opcode.has(capture::kReth) || packet.dma_length() == put.dma_length);
  RC_ASSERT(!opcode.has(capture::kAtomicEth) || Big64(first + 12) == put.swap_or_add);
  RC_ASSERT(!opcode.has(capture::kAtomicEth) || Big64(first + 20) == put.compare);
  RC_ASSERT(!opcode.has(capture::kAeth) ||
            Big32(first) == (uint32_t{put.syndrome} << 24 | put.msn));
  RC_ASSERT(!opcode.has(capture::kAtomicAckEth) || Big64(end - 8) == put.original);
  RC_ASSERT(!opcode.has(capture::kImmDt) || Big32(end - 4) == put.immediate);
  RC_ASSERT(!opcode.has(capture::kIeth) || Big32(end - 4) == put.invalidate_rkey);
}

}  // namespace

void HeadersDecodeToWhatWasBuilt(const Implementation& implementation) {
  const Path path = DrawPath();
  const std::unique_ptr<HeadersUnderTest> builder = implementation.make_headers(path);
  // Several, as each header may be an edit of the one before.
  for (uint32_t count = Draw(1, 4); count > 0; --count) {
    const std::span<const uint8_t> payload = DrawNoise(Draw(0, kMtus[Draw(0, kMtus.size() - 1)]));
    const PacketFields fields{DrawOperation(path.service), DrawFlag(), DrawFlag(),
                              Draw(0, kPsnMask), static_cast<uint32_t>(payload.size())};
    const Extensions extensions = ExtensionsAt(Draw(0, UINT16_MAX));
    const Bytes record = RecordOf({&builder->Build(fields, extensions), payload});
    const capture::Packet packet = Decoded(record);
    RC_ASSERT(packet.size == packet.wire_size);
    AssertAddressed(packet, path);
    AssertExtended(packet, extensions);
    RC_ASSERT(packet.code() ==
              (static_cast<uint8_t>(path.service) | static_cast<uint8_t>(fields.operation)));
    RC_ASSERT(*packet.at(packet.bth + 1) >> 7 == fields.solicited);
    RC_ASSERT(Big32(packet.at(packet.bth + 8)) ==
              (uint32_t{fields.ack_request} << 31 | fields.psn));
    RC_ASSERT(std::ranges::equal(PayloadOf(packet), payload));
  }
}

void HeadersAreReusedOnlyWhenNothingElseChanges(const Implementation& implementation) {
  const Path path = DrawPath();
  const std::unique_ptr<HeadersUnderTest> builder = implementation.make_headers(path);
  bool migrated = true;
  bool previous_is_plain = false;
  uint64_t reusable = 0;
  for (uint32_t psn = 0, count = Draw(1, 30); psn < count; ++psn) {
    const bool becn = Draw(0, 3) == 3;
    if (becn) builder->RequestBecn();
    if (Draw(0, 7) == 7) {
      migrated = !migrated;
      builder->SetMigration(migrated ? Migration::kMigrated : Migration::kArmed);
    }
    const PacketFields middle{.operation = Operation::kSendMiddle, .psn = psn, .payload_size = 256};
    const Bytes record = RecordOf({&builder->Build(middle, {}), NoiseAt(0, 256)});
    const capture::Packet packet = Decoded(record);
    RC_ASSERT(packet.psn() == psn);
    RC_ASSERT(Becn(packet) == becn);
    RC_ASSERT(MigReq(packet) == migrated);
    const bool is_plain = migrated && !becn && !packet.has_grh;
    reusable += previous_is_plain && is_plain;
    previous_is_plain = is_plain;
  }
  RC_ASSERT(builder->reused() == reusable);
}

}  // namespace ibverify::transport
