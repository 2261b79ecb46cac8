#include "verify/packets/check_capture.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <deque>

#include "src/fabric/input_error.h"
#include "src/formats/capture/decode.h"
#include "src/formats/capture/read_ahead.h"
#include "verify/packets/icrc.h"
#include "verify/packets/length.h"
#include "verify/packets/sequence.h"

namespace ibverify::packets {

template <class Hash>
Hash AbslHashValue(Hash hash, const FlowKey& key) {
  const Endpoints& ends = key.ends;
  return Hash::combine(std::move(hash), ends.source[0], ends.source[1], ends.destination[0],
                       ends.destination[1], key.qp);
}

namespace {

using capture::Packet;

// The QP that a connection manager's REQ or REP announces as its sender's.
std::optional<uint32_t> AnnouncedQp(const Packet& packet) {
  constexpr uint8_t kCmClass = 0x07;
  constexpr uint16_t kRequest = 0x10;
  constexpr uint16_t kReply = 0x13;
  constexpr uint32_t kMadHeader = 24;
  if (packet.destination_qp() != 1 || !packet.opcode().has(capture::kDeth) ||
      packet.bytes.size() < packet.payload_offset() + kMadHeader + 36) {
    return {};
  }
  const uint8_t* mad = packet.at(packet.payload_offset());
  const uint16_t attribute = capture::Big16(mad + 16);
  if (mad[1] != kCmClass || (attribute != kRequest && attribute != kReply)) return {};
  return capture::Big32(mad + kMadHeader + (attribute == kRequest ? 32 : 12)) >> 8;
}

Segment SegmentOf(const capture::Frame& frame, const Packet& packet) {
  Segment segment{{.frame = frame.number}, frame.time};
  if (!packet.shows_bth()) return segment;
  segment.psn = packet.psn();
  segment.code = packet.code();
  segment.has_reth = packet.opcode().has(capture::kReth) && packet.shows_extensions();
  if (segment.has_reth) {
    segment.address = packet.remote_address();
    segment.dma_length = packet.dma_length();
  }
  return segment;
}

class CaptureChecker {
 public:
  explicit CaptureChecker(Tally& tally) : tally_(tally) {}

  void Add(const capture::Frame& frame, const Packet& packet) {
    Flow& flow = FlowOf(packet);
    Segment segment = SegmentOf(frame, packet);
    ++flow.traffic.packets;
    ++tally_.rules[kLength].checked;
    const bool framed = CheckFraming(packet, segment, flow.state.findings);
    CheckIcrc(flow, packet, segment, framed);
    if (!packet.shows_bth()) {
      tally_.blind[kHeadersCut] += framed;
      ++tally_.blind[kSequenceCut];
      return;
    }
    if (framed) MeasurePayload(flow, packet, segment);
    const int payload = std::max(segment.payload, 0);
    const Opcode& opcode = segment.opcode();
    if (opcode.is_connected() && CheckSequence(flow, packet, segment)) {
      ++flow.traffic.retransmits;
      return;
    }
    flow.traffic.bytes += payload;
    flow.traffic.messages += opcode.ends_message() && opcode.verb != Verb::kUndefined &&
                             opcode.verb < Verb::kAcknowledge;
    flow.traffic.cnps += opcode.transport == capture::Transport::kCnp;
    if (const std::optional<uint32_t> qp = AnnouncedQp(packet)) {
      const auto reused = by_key_.find(FlowKey{flow.key.ends.Reversed(), *qp});
      if (reused != by_key_.end()) sequence_.Restart(*reused->second);
    }
  }

  void Finish() {
    for (Flow& flow : flows_) {
      sequence_.Finish(flow);
      tally_.traffic += flow.traffic;
    }
    for (Flow& flow : flows_) {
      WithdrawUnconfirmedIcrcs(flow);
      if (!flow.state.findings.empty()) flow.state.findings.Report(flow.key.Name(), tally_);
    }
    Summarise();
  }

 private:
  Flow& FlowOf(const Packet& packet) {
    const FlowKey key = FlowKey::Of(packet);
    if (latest_ != nullptr && latest_->key == key) return *latest_;
    Flow*& flow = by_key_[key];
    if (flow == nullptr) {
      if (flows_.size() == kMaxFlows) {
        throw InputError(tally_.file, fmt::format("holds over {}; split it by address",
                                                  Count(kMaxFlows, "flow")));
      }
      flow = &flows_.emplace_back(key, packet.is_opa(), tally_.blind);
    }
    return *(latest_ = flow);
  }

  void MeasurePayload(Flow& flow, const Packet& packet, Segment& segment) {
    if (segment.opcode().verb == Verb::kUndefined) {
      tally_.blind[kUnknownHeaders] += segment.opcode().transport != capture::Transport::kCnp;
      return;
    }
    tally_.blind[kHeadersCut] += segment.opcode().has(capture::kReth) && !segment.has_reth;
    if (CheckPayload(packet, segment, flow.state.findings)) {
      segment.payload = packet.payload_size();
    } else {
      segment.has_reth = false;
    }
  }

  void CheckIcrc(Flow& flow, const Packet& packet, const Mark& mark, bool framed) {
    if (!framed || packet.is_16b() || packet.bytes.size() < packet.size) {
      ++tally_.blind[!framed ? kIcrcMisplaced : packet.is_16b() ? kIcrcUndefined : kIcrcCut];
      return;
    }
    ++tally_.rules[kIcrc].checked;
    const uint32_t stated = StatedIcrc(packet);
    const uint32_t computed = ComputeIcrc(packet);
    if (stated != computed) flow.state.findings.Add(Cause::kBadIcrc, mark, {stated, computed});
    if (packet.is_opa()) {
      flow.opa_side = packet.leaving_host;
      opa_icrc_confirmed_[packet.leaving_host] |= stated == computed;
    }
  }

  // Omni-Path does not publish its ICRC, and a driver sees outgoing packets before
  // they have one. InfiniBand's rule is applied where some packet bears it out.
  void WithdrawUnconfirmedIcrcs(Flow& flow) {
    if (!flow.opa_side || opa_icrc_confirmed_[*flow.opa_side]) return;
    const uint64_t count = flow.state.findings.Withdraw(Cause::kBadIcrc);
    tally_.rules[kIcrc].checked -= count;
    tally_.blind[kIcrcUndefined] += count;
  }

  bool CheckSequence(Flow& flow, const Packet& packet, Segment& segment) {
    ++tally_.rules[kSequence].checked;
    const Opcode& opcode = segment.opcode();
    std::optional<uint8_t> syndrome;
    if (!packet.shows_extensions()) {
      tally_.blind[kSequenceCut] += opcode.has(capture::kAeth) || opcode.verb == Verb::kRead;
    } else if (opcode.has(capture::kAeth)) {
      syndrome = packet.syndrome();
    }
    return sequence_.Add(flow, segment, syndrome);
  }

  void Summarise() {
    std::vector<const Flow*> flows;
    for (const Flow& flow : flows_) flows.push_back(&flow);
    std::ranges::stable_sort(flows, std::greater(),
                             [](const Flow* flow) { return flow->traffic.packets; });
    tally_.flow_count = flows.size();
    std::vector<FlowSummary>& summaries = tally_.busiest_flows;
    for (const Flow* flow : flows) {
      if (summaries.size() < kMaxFlowSummaries) {
        summaries.push_back({flow->key.Name()});
      } else if (summaries.size() == kMaxFlowSummaries) {
        summaries.push_back({Count(flows.size() - kMaxFlowSummaries, "other flow")});
      }
      summaries.back().traffic += flow->traffic;
    }
  }

  Tally& tally_;
  std::deque<Flow> flows_;  // In order of appearance.
  absl::flat_hash_map<FlowKey, Flow*> by_key_;
  Flow* latest_ = nullptr;
  SequenceChecker sequence_;
  std::array<bool, 2> opa_icrc_confirmed_{};  // By Packet::leaving_host.
};

}  // namespace

Tally CheckCapture(Input& input) {
  capture::FrameReader frames(input);
  Tally tally{.file = input.name(), .link = frames.LinkName()};
  CaptureChecker checker(tally);
  capture::ReadAhead(frames, [&](std::span<const capture::Frame> batch) {
    tally.frames += batch.size();
    Packet packet;
    for (const capture::Frame& frame : batch) {
      if (capture::Decode(frame, packet)) checker.Add(frame, packet);
    }
  });
  checker.Finish();
  return tally;
}

}  // namespace ibverify::packets
