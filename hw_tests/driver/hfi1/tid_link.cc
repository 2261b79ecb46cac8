#include "hw_tests/driver/hfi1/tid_link.h"

#include <algorithm>

#include "hw_tests/driver/hfi1/fields.h"
#include "src/draw/draw.h"
#include "src/formats/capture/packet.h"

namespace ibverify::driver {
namespace {

using transport::Header;

constexpr transport::Path kPath{.port = {.lid = 1}, .dlid = 2, .destination_qp = 0x123456};
constexpr uint32_t kUsualSegmentSize = 256 << 10;
constexpr uint32_t kTidRdmaFeature = 1;
constexpr uint32_t kFlowIndexMask = 0x1F << 11;  // Within a flow's QP number.
constexpr uint32_t kPsnsInGeneration = 2048;
constexpr int kMostRounds = 5000;

TidParameters DrawPeer(uint32_t mtu) {
  const uint32_t size = Draw(0, 31);
  return {.qp = 0x800000 + Draw(0, 255),
          .segment_size = size == 31 ? kUsualSegmentSize : (size < 24 ? 2 : 4) * mtu,
          .wants_interrupts = DrawFlag(),
          .job_key = Draw(0, 63),
          .max_reads = 6 - Draw(0, 5),
          .max_writes = 4};
}

// The bit of the BTH by which a port says that it knows OPFN.
uint8_t& ExtendedByte(Header& header) { return header.storage[header.bth_offset + 4]; }

std::vector<Tid> TidsIn(const SentPacket& packet) {
  std::vector<Tid> tids(packet.payload.size() / sizeof(Tid));
  std::copy_n(packet.payload.data(), tids.size() * sizeof(Tid),
              reinterpret_cast<uint8_t*>(tids.data()));
  return tids;
}

}  // namespace

uint64_t TidParameters::Encode() const {
  return uint64_t{qp & 0xFF} << 56 | uint64_t{qp >> 16} << 48 |
         uint64_t{segment_size / kTidPageSize - 1} << 37 | uint64_t{wants_interrupts} << 25 |
         job_key << 16 | max_reads << 10 | max_writes << 4 | kTidRdmaFeature;
}

TidLink::TidLink(Case& owner, const Hfi1QpOptions& options, bool tids_are_scarce)
    : case_(owner),
      mtu_(options.mtu),
      peer_(DrawPeer(mtu_)),
      is_slow_(Draw(0, 3) == 3),
      peer_flow_psn_(kPsnsInGeneration * Draw(1, 1000) - Draw(0, 24)),
      receive_array_(tids_are_scarce ? 8 : 256),
      hfi1_(owner, {.use_ahg = false,
                    .tid_segment_size = peer_.segment_size,
                    .tid_entries = static_cast<uint32_t>(receive_array_.size())}),
      builder_(kPath) {
  hfi1_.on_packet = [this](size_t, const SentPacket& packet) { return Offered(packet); };
  hfi1_.on_program_tid = [this](uint32_t entry, bridge_piece memory) { ProgramTid(entry, memory); };
  hfi1_.AddQueuePair(kPath, options);
  hfi1_.AddQueuePair(kPath, {.mtu = mtu_, .depth = 1});
  case_.Log("the peer's max_read is {}{}", peer_.max_reads,
            is_slow_ ? "; each packet outlasts a time slice" : "");
}

void TidLink::LearnOwnParameters(uint64_t data) {
  const auto bits = [&](int shift, int count) -> uint32_t {
    return data >> shift & ((1U << count) - 1);
  };
  own_ = {.qp = bits(48, 8) << 16 | bits(56, 8),
          .segment_size = (bits(37, 11) + 1) * kTidPageSize,
          .max_writes = bits(4, 6)};
  Case::Compare("OPFN's feature code", bits(0, 4), kTidRdmaFeature);
  Case::Compare("OPFN's segment size", own_.segment_size, segment_size());
}

uint32_t TidLink::PickSize(Step& step, uint32_t most_segments) const {
  if (segment_size() == kUsualSegmentSize) most_segments = 2;
  const uint32_t segments = 1 + step.Below(step.OneIn(4) ? most_segments : 2);
  const bool ends_short = segments > 1 && step.OneIn(2);
  return segments * segment_size() -
         (ends_short ? step.Below(segment_size() / kTidPageSize) * kTidPageSize : 0);
}

bool TidLink::Offered(const SentPacket& packet) {
  on_packet(packet);
  ++packets_in_run_;
  if (is_slow_) case_.kernel().SetTime(++now_);
  return true;
}

void TidLink::FinishDma() {
  while (hfi1_.FinishDma()) continue;
}

void TidLink::Run(bridge_work work) {
  packets_in_run_ = 0;
  hfi1_.RunIfQueued(0, work);
  if (is_slow_ && work == kBridgeTidSendWork && packets_in_run_ > 1) {
    Case::Fail("the TID send engine did not yield when its time slice had passed");
  }
  FinishDma();
}

void TidLink::Settle(Step& step) {
  const uint32_t first = step.Below(kBridgeWorks);
  for (int round = 0, idle = 0; idle < kBridgeWorks; ++round) {
    if (round == kMostRounds) Case::Fail("a send engine is scheduled again and again");
    const size_t steps = case_.steps().size();
    Run(static_cast<bridge_work>((first + round) % kBridgeWorks));
    idle = case_.steps().size() == steps ? idle + 1 : 0;
  }
}

void TidLink::SetFlowTaken(bool taken) {
  if (taken == flow_is_taken_) return;
  if (!taken) hfi1_.ReleaseTidFlow(kOtherQp);
  flow_is_taken_ = taken && hfi1_.TakeTidFlow(kOtherQp);
}

void TidLink::ProgramTid(uint32_t entry, bridge_piece memory) {
  if (entry >= receive_array_.size()) Case::Fail("TID entry {} is not the context's", entry);
  if (memory.size != 0 && receive_array_[entry].size != 0) {
    Case::Fail("TID entry {} was programmed while it was in use", entry);
  }
  receive_array_[entry] = memory;
}

// Entries are taken in pairs, of which the second may stay empty.
uint32_t TidLink::free_tid_entries() const {
  uint32_t free = 0;
  for (size_t i = 0; i < receive_array_.size(); i += 2) free += receive_array_[i].size == 0 ? 2 : 0;
  return free;
}

void TidLink::CheckNothingIsHeld() {
  const bridge_qp_state held = hfi1_.Inspect(0);
  Case::Compare("the number of txreqs left", held.txreqs, 0);
  Case::Compare("the number of references left on the memory region", held.mr_references, 0);
  Case::Compare("the number of references left on the queue pair", held.qp_references, 0);
  Case::Compare("the number of DMA mappings left", held.dma_mappings, 0);
  Case::Compare("the number of TID entries left", receive_array_.size() - free_tid_entries(), 0U);
  if (!hfi1_.TakeTidFlow(kOtherQp)) Case::Fail("the TID flow was not released");
}

void TidLink::Expect(const SentPacket& packet, transport::PacketFields fields,
                     const transport::Extensions& extensions, std::span<const uint8_t> payload) {
  const uint32_t psn = std::exchange(fields.psn, 0);
  fields.payload_size = payload.size();
  Header expected = builder_.Build(fields, extensions);
  SetPsn(expected, psn);
  ExtendedByte(expected) = 1;
  ComparePackets(packet.view(), {&expected, payload});
}

void TidLink::Expect(const SentPacket& packet, TidPacket expected,
                     std::span<const uint8_t> payload) {
  if (expected.destination_qp == 0) expected.destination_qp = peer_.qp;
  expected.job_key = peer_.job_key;
  expected.verbs_qp = kPath.destination_qp;
  expected.verbs_psn &= kOpaPsnMask;
  Header header = Encode(
      expected,
      builder_.Build({.payload_size = static_cast<uint32_t>(kTidHeaderSize + payload.size())}));
  // What follows the BTH is compared by its fields, and OPFN's bit has no meaning here.
  const size_t rest = header.size - kTidHeaderSize;
  std::copy_n(&packet.header.storage[rest], kTidHeaderSize, &header.storage[rest]);
  ExtendedByte(header) = packet.header.transport()[4] & 1;
  if (packet.header.transport()[0] == header.transport()[0]) {
    CompareTidFields(Decode(packet.header), expected);
  }
  ComparePackets(packet.view(), {&header, payload});
}

TidSegment TidLink::ExpectOffer(const SentPacket& packet, TidPacket expected, uint64_t address,
                                uint32_t size) {
  const TidPacket found = Decode(packet.header);
  expected.flow_psn = found.flow_psn;
  expected.flow_qp = own_.qp | (found.flow_qp & kFlowIndexMask);
  TidSegment segment{size, found.flow_qp, found.flow_psn, TidsIn(packet)};
  Expect(packet, expected, segment.tid_list());
  CheckTids(segment, address);
  return segment;
}

uint64_t TidLink::OfferedAddress(const SentPacket& packet) const {
  const std::vector<Tid> tids = TidsIn(packet);
  const size_t entry = tids.empty() ? SIZE_MAX : size_t{2} * tids[0].pair;
  if (entry >= receive_array_.size()) return 0;
  return reinterpret_cast<uintptr_t>(receive_array_[entry].address);
}

void TidLink::CheckTids(const TidSegment& segment, uint64_t address) const {
  uint32_t listed = 0;
  for (const Tid& tid : segment.tids) {
    const uint32_t end = listed + tid.pages * kTidPageSize;
    for (const uint32_t half : {0, 1}) {
      if ((tid.halves >> half & 1) == 0) continue;
      const uint32_t entry = 2 * tid.pair + half;
      if (entry >= receive_array_.size() || receive_array_[entry].size == 0) {
        Case::Fail("a TID list names entry {}, which is not programmed", entry);
      }
      const bridge_piece& memory = receive_array_[entry];
      Case::Compare("the offset within its segment of a TID's memory",
                    static_cast<int64_t>(reinterpret_cast<uintptr_t>(memory.address) - address),
                    int64_t{listed});
      listed += memory.size;
    }
    Case::Compare("the end of a TID, by its length", end, listed);
  }
  Case::Compare("the number of bytes in a TID list", listed, segment.size);
}

void TidLink::Deliver(transport::PacketFields fields, const transport::Extensions& extensions,
                      std::span<const uint8_t> payload, bool knows_opfn) {
  const uint32_t psn = std::exchange(fields.psn, 0);
  Header header = builder_.Build(fields, extensions);
  SetPsn(header, psn);
  ExtendedByte(header) = knows_opfn;
  hfi1_.Receive(0, header, payload, false);
  FinishDma();
}

void TidLink::Deliver(const TidPacket& packet, std::span<const uint8_t> payload) {
  hfi1_.Receive(0, Encode(packet, builder_.Build({})), payload, false);
  FinishDma();
}

TidSegment TidLink::MakePeerSegment(uint32_t size, bool tid_per_packet) {
  // A segment lies within one generation, whose last PSN is kept for RESYNC.
  const uint32_t left = kPsnsInGeneration - peer_flow_psn_ % kPsnsInGeneration;
  if (segment_size() / mtu_ >= left) peer_flow_psn_ += left;
  TidSegment segment{size, peer_.qp | (peer_.job_key << 11 & kFlowIndexMask), peer_flow_psn_};
  for (uint32_t listed = 0; listed < size; listed += segment.tids.back().pages * kTidPageSize) {
    const uint32_t part = tid_per_packet ? std::min(mtu_, size - listed) : size;
    const uint32_t any = peer_flow_psn_ + listed / mtu_;
    segment.tids.push_back({.pages = part / kTidPageSize, .halves = 1 + any % 3, .pair = any});
  }
  peer_flow_psn_ += segment.Packets(mtu_);
  return segment;
}

}  // namespace ibverify::driver
