#include "verify/packets/inspector.h"

#include <utility>

#include "verify/packets/length.h"
#include "verify/packets/pause_clock.h"

namespace ibverify::packets {
namespace {

using capture::Frame;
using capture::Packet;

// The QP that a connection manager's REQ or REP announces as its sender's; 0 for other packets.
uint32_t AnnouncedQp(const Packet& packet) {
  constexpr uint8_t kCmClass = 0x07;
  constexpr uint16_t kRequest = 0x10;
  constexpr uint16_t kReply = 0x13;
  constexpr uint32_t kMadHeader = 24;
  if (packet.destination_qp() != 1 || !packet.opcode().has(capture::kDeth) ||
      packet.bytes.size() < packet.payload_offset() + kMadHeader + 36) {
    return 0;
  }
  const uint8_t* mad = packet.at(packet.payload_offset());
  const uint16_t attribute = capture::Big16(mad + 16);
  if (mad[1] != kCmClass || (attribute != kRequest && attribute != kReply)) return 0;
  return capture::Big32(mad + kMadHeader + (attribute == kRequest ? 32 : 12)) >> 8;
}

void ReadHeaders(const Packet& packet, PacketFacts& facts) {
  const Opcode& opcode = packet.opcode();
  Segment& segment = facts.segment;
  segment.psn = packet.psn();
  segment.code = packet.code();
  segment.has_reth = opcode.has(capture::kReth) && packet.shows_extensions();
  if (segment.has_reth) {
    segment.address = packet.remote_address();
    segment.dma_length = packet.dma_length();
  }
  facts.key.SetTo(packet);
  facts.announced_qp = AnnouncedQp(packet);
  facts.priority = PauseClock::PriorityOf(packet);
  facts.shows_bth = true;
  facts.has_syndrome = opcode.has(capture::kAeth) && packet.shows_extensions();
  if (facts.has_syndrome) facts.syndrome = packet.syndrome();
  facts.requests_ack = packet.requests_ack();
  facts.met_congestion = packet.met_congestion();
  facts.is_congestion_notice = packet.is_congestion_notice();
}

bool HasIcrc(const Packet& packet) {
  return !packet.is_16b() && packet.size <= packet.bytes.size() &&
         packet.size >= packet.bth + capture::kBthSize + capture::kIcrcSize;
}

void AddCounts(const Tally& counts, Tally& to) {
  to.whole_bths += counts.whole_bths;
  to.cut_other_frames += counts.cut_other_frames;
  for (const Rule rule : {kLength, kIcrc}) to.rules[rule].checked += counts.rules[rule].checked;
  for (size_t blind = 0; blind < kBlindCount; ++blind) to.blind[blind] += counts.blind[blind];
}

}  // namespace

void Inspector::Inspect(std::span<const Frame> frames, FactBatch& batch) {
  batch.last_frame = frames.back().number;
  batch.first_time = frames.front().time;
  batch.last_time = frames.back().time;
  batch.packets.clear();
  batch.faults.clear();
  batch.pauses.clear();
  struct Decoded {
    Packet packet;
    bool is_rdma = false;
    bool has_icrc = false;
    MaskedPacket masked;
  };
  std::array<Decoded, 8> group;
  while (!frames.empty()) {
    const size_t count = std::min(frames.size(), group.size());
    for (size_t i = 0; i < count; ++i) {
      Decoded& decoded = group[i];
      decoded.is_rdma = capture::Decode(frames[i], decoded.packet);
      decoded.has_icrc = decoded.is_rdma && HasIcrc(decoded.packet);
      if (decoded.has_icrc) decoded.masked.Load(decoded.packet);
    }
    for (size_t i = 0; i < count; ++i) {
      const Decoded& decoded = group[i];
      if (decoded.is_rdma) {
        Inspect(frames[i], decoded.packet, decoded.has_icrc ? &decoded.masked : nullptr, batch);
      } else {
        InspectOther(frames[i], decoded.packet, batch);
      }
    }
    frames = frames.subspan(count);
  }
  mirror_cuts_.Add(std::exchange(cuts_in_batch_, {}));
}

inline void Inspector::Inspect(const Frame& frame, const Packet& packet, const MaskedPacket* masked,
                               FactBatch& batch) {
  // Copying an empty one is faster than the loop with which the compiler would clear it.
  static const PacketFacts kEmpty;
  PacketFacts& facts = batch.packets.emplace_back(kEmpty);
  facts.segment.frame = frame.number;
  facts.segment.time = frame.time;
  facts.is_omni_path = packet.is_opa();
  facts.leaving_host = packet.leaving_host;
  const bool shows_bth = packet.shows_bth();
  if (shows_bth) ReadHeaders(packet, facts);
  // A packet counts for its first fault under each rule.
  const auto add = [&](const std::optional<Fault>& fault) {
    if (!fault) [[likely]]
      return;
    batch.faults.push_back(*fault);
    ++facts.fault_count;
  };

  ++counts_.rules[kLength].checked;
  counts_.whole_bths += shows_bth;
  const bool may_be_cut = cuts_in_batch_.Add(packet);
  if (const std::optional<Fault> fault = CheckFraming(packet, may_be_cut || packet.cut_by_tunnel)) {
    add(fault);
    ++counts_.blind[kIcrcMisplaced];
  } else {
    add(CheckIcrc(packet, masked));
    if (shows_bth) add(MeasurePayload(packet, facts.segment));
    counts_.blind[kHeadersCut] += !shows_bth;
  }
  if (may_be_cut) add(Fault{Cause::kShortOrCut, {packet.wire_size, packet.size}});
  counts_.blind[kLengthCut] += packet.cut_by_tunnel && packet.size > packet.wire_size;

  if (!shows_bth) {
    ++counts_.blind[kSequenceCut];
  } else if (const Opcode& opcode = packet.opcode();
             !packet.shows_extensions() && opcode.is_connected()) {
    counts_.blind[kSequenceCut] += opcode.has(capture::kAeth) || opcode.verb == Verb::kRead;
  }
}

inline std::optional<Fault> Inspector::MeasurePayload(const Packet& packet, Segment& segment) {
  const Opcode& opcode = segment.opcode();
  if (opcode.verb == Verb::kUndefined) {
    counts_.blind[kUnknownHeaders] += opcode.transport != capture::Transport::kCnp;
    return {};
  }
  counts_.blind[kHeadersCut] += opcode.has(capture::kReth) && !segment.has_reth;
  const std::optional<Fault> fault = CheckPayload(packet, segment);
  if (fault) {
    segment.has_reth = false;
  } else {
    segment.payload = packet.payload_size();
  }
  return fault;
}

inline std::optional<Fault> Inspector::CheckIcrc(const Packet& packet, const MaskedPacket* masked) {
  if (masked == nullptr) {
    ++counts_.blind[packet.is_16b() ? kIcrcUndefined : kIcrcCut];
    return {};
  }
  ++counts_.rules[kIcrc].checked;
  const uint32_t stated = StatedIcrc(packet);
  const uint32_t computed = masked->ComputeIcrc();
  if (stated != computed) return Fault{Cause::kBadIcrc, {stated, computed}};
  if (packet.is_opa()) omni_path_icrcs_[packet.leaving_host] = true;
  return {};
}

void Inspector::InspectOther(const Frame& frame, const Packet& decoded, FactBatch& batch) {
  if (const std::optional<capture::Pause> pause = PauseOf(decoded)) {
    batch.packets.push_back({.segment = {{.frame = frame.number}, frame.time}, .is_pause = true});
    batch.pauses.push_back(*pause);
  } else {
    counts_.cut_other_frames += frame.bytes.size() < frame.wire_size;
  }
}

void Inspector::Add(const Inspector& other) {
  AddCounts(other.counts_, counts_);
  mirror_cuts_.Add(other.mirror_cuts_);
  for (const int side : {0, 1}) omni_path_icrcs_[side] |= other.omni_path_icrcs_[side];
}

void Inspector::AddCountsTo(Tally& tally) const {
  AddCounts(counts_, tally);
  if (mirror_cuts_.AreCuts()) tally.blind[kLengthCut] += mirror_cuts_.count();
}

}  // namespace ibverify::packets
