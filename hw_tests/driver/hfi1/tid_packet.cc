#include "hw_tests/driver/hfi1/tid_packet.h"

#include <cstring>

#include "hw_tests/driver/case.h"
#include "hw_tests/driver/hfi1/fields.h"
#include "src/formats/capture/packet.h"

namespace ibverify::driver {
namespace {

using enum TidOpcode;

constexpr uint32_t Bit(TidOpcode opcode) { return 1U << (static_cast<uint8_t>(opcode) & 7); }

struct Word {
  std::string_view name;
  uint32_t TidPacket::*field;
  size_t index;  // After the BTH. KDETH's two words are little-endian.
  uint32_t opcodes;
};

constexpr size_t kKdethWords = 2;
constexpr uint32_t kAll = 0xFF;
constexpr uint32_t kRequests = Bit(kWriteRequest) | Bit(kReadRequest);
constexpr Word kWords[] = {
    {"KDETH's first word", &TidPacket::kdeth, 0, kAll},
    {"KDETH.JobKey", &TidPacket::job_key, 1, kAll},
    {"RETH.VA[63:32]", &TidPacket::address_high, 2, kRequests},
    {"RETH.VA[31:0]", &TidPacket::address_low, 3, kRequests},
    {"RETH.R_Key", &TidPacket::rkey, 4, kRequests},
    {"RETH.DMALen", &TidPacket::length, 5, kRequests},
    {"AETH", &TidPacket::aeth, 2, Bit(kWriteResponse) | Bit(kReadResponse) | Bit(kAck)},
    {"tid_flow_psn", &TidPacket::flow_psn, 6, Bit(kWriteResponse) | Bit(kReadRequest)},
    {"tid_flow_qp", &TidPacket::flow_qp, 7, Bit(kWriteResponse) | Bit(kReadRequest) | Bit(kAck)},
    {"verbs_psn", &TidPacket::verbs_psn, 6, Bit(kAck)},
    {"verbs_psn", &TidPacket::verbs_psn, 7, Bit(kReadResponse)},
    {"verbs_qp", &TidPacket::verbs_qp, 8, kAll}};

}  // namespace

std::string_view NameOf(TidOpcode opcode) {
  constexpr std::string_view kNames[] = {"TID RDMA WRITE REQ",  "TID RDMA WRITE RESP",
                                         "TID RDMA WRITE DATA", "TID RDMA WRITE DATA LAST",
                                         "TID RDMA READ REQ",   "TID RDMA READ RESP",
                                         "TID RDMA RESYNC",     "TID RDMA ACK"};
  return kNames[static_cast<uint8_t>(opcode) & 7];
}

void TidPacket::SetMemory(const transport::Extensions& memory) {
  address_high = memory.remote_address >> 32;
  address_low = static_cast<uint32_t>(memory.remote_address);
  rkey = memory.rkey;
  length = memory.dma_length;
}

transport::Header Encode(const TidPacket& packet, transport::Header base) {
  uint8_t* const bth = &base.storage[base.bth_offset];
  bth[0] = static_cast<uint8_t>(packet.opcode);
  for (int i = 0; i < 3; ++i) bth[7 - i] = packet.destination_qp >> 8 * i;
  SetPsn(base, packet.psn);
  if (packet.ack_request) SetAckRequest(base);
  for (const Word& word : kWords) {
    if ((word.opcodes & Bit(packet.opcode)) == 0) continue;
    const uint32_t value = packet.*word.field;
    const uint32_t stored = word.index < kKdethWords ? htole32(value) : htobe32(value);
    std::memcpy(bth + capture::kBthSize + 4 * word.index, &stored, sizeof stored);
  }
  base.size += kTidHeaderSize;
  return base;
}

TidPacket Decode(const transport::Header& header) {
  const uint8_t* const bth = &header.storage[header.bth_offset];
  TidPacket packet{.opcode = TidOpcode{bth[0]},
                   .destination_qp = capture::Big32(bth + 4) & 0xFFFFFF,
                   .psn = PsnOf(header),
                   .ack_request = bth[8] >> 7 != 0};
  for (const Word& word : kWords) {
    if ((word.opcodes & Bit(packet.opcode)) == 0) continue;
    const uint8_t* const place = bth + capture::kBthSize + 4 * word.index;
    packet.*word.field =
        word.index < kKdethWords ? capture::Little32(place) : capture::Big32(place);
  }
  return packet;
}

void CompareTidFields(const TidPacket& in_linux, const TidPacket& in_reference) {
  for (const Word& word : kWords) {
    const uint32_t found = in_linux.*word.field, expected = in_reference.*word.field;
    if ((word.opcodes & Bit(in_reference.opcode)) == 0 || found == expected) continue;
    Case::Fail("{}: {} is {:#x} in Linux and {:#x} in the reference", NameOf(in_reference.opcode),
               word.name, found, expected);
  }
}

std::span<const uint8_t> TidSegment::tid_list() const {
  return {reinterpret_cast<const uint8_t*>(tids.data()), tids.size() * sizeof(Tid)};
}

TidPacket TidSegment::DataPacket(uint32_t index, uint32_t mtu, bool interrupts) const {
  constexpr uint32_t kSuppressHeader = 1U << 29, kInterrupt = 1U << 28;
  constexpr uint32_t kOffsetIn64Bytes = 1U << 15;
  uint32_t offset = index * mtu;
  const Tid* tid = tids.data();
  for (; offset >= tid->pages * kTidPageSize; ++tid) offset -= tid->pages * kTidPageSize;
  // The receiver's driver sees only the last packet of a segment.
  const uint32_t flags =
      index + 1 == Packets(mtu) ? 0 : kSuppressHeader | (interrupts ? kInterrupt : 0);
  return {.destination_qp = flow_qp,
          .psn = flow_psn + index,
          .kdeth = kKdethVersion | flags | uint32_t{tid->halves} << 26 | uint32_t{tid->pair} << 16 |
                   kOffsetIn64Bytes | offset / 64};
}

}  // namespace ibverify::driver
