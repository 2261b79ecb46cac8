#include "verify/packets/check_capture.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <deque>

#include "src/fabric/input_error.h"
#include "src/formats/capture/frame_reader.h"
#include "verify/packets/health_monitor.h"
#include "verify/packets/inspector.h"
#include "verify/packets/read_ahead.h"
#include "verify/packets/sequence.h"

namespace ibverify::packets {

template <class Hash>
Hash AbslHashValue(Hash hash, const FlowKey& key) {
  const Endpoints& ends = key.ends;
  return Hash::combine(std::move(hash), ends.source[0], ends.source[1], ends.destination[0],
                       ends.destination[1], key.qp);
}

class CaptureChecker::Checks {
 public:
  void Read(Input& input) {
    capture::FrameReader reader(input, tally_.frames);
    tally_.parts.push_back({input.name(), tally_.frames});
    ReadAhead(reader, inspector_, [&](const FactBatch& batch) { AddAll(batch); });
    tally_.file = tally_.parts.front().file;
    tally_.link = reader.LinkName();
  }

  Tally Finish() {
    inspector_.AddCountsTo(tally_);
    for (Flow& flow : flows_) {
      sequence_.Finish(flow);
      tally_.traffic += flow.traffic;
    }
    for (Flow& flow : flows_) {
      WithdrawUnconfirmedIcrcs(flow);
      if (inspector_.ShortFramesWereCut()) flow.state.findings.Withdraw(Cause::kShortOrCut);
      if (!flow.state.findings.empty()) flow.state.findings.Report(flow.key.Name(), tally_);
    }
    Summarise();
    health_.Finish(flows_);
    return std::move(tally_);
  }

 private:
  void AddAll(const FactBatch& batch) {
    if (tally_.frames == 0) tally_.first_time = batch.first_time;
    tally_.last_time = batch.last_time;
    tally_.frames = batch.last_frame;
    auto fault = batch.faults.begin();
    auto pause = batch.pauses.begin();
    for (const PacketFacts& packet : batch.packets) {
      // Another core wrote them.
      __builtin_prefetch(&packet + 16);
      __builtin_prefetch(&(&packet + 16)->key.qp);
      if (packet.is_pause) {
        health_.AddPause(packet.segment, *pause++);
        continue;
      }
      Flow& flow = FlowOf(packet);
      ++flow.traffic.packets;
      for (int left = packet.fault_count; left > 0; --left, ++fault) {
        flow.state.findings.Add(fault->cause, packet.segment, fault->detail);
        if (packet.is_omni_path) flow.opa_side = packet.leaving_host;
      }
      if (packet.shows_bth) Add(flow, packet);
    }
  }

  void Add(Flow& flow, const PacketFacts& packet) {
    const Opcode& opcode = packet.segment.opcode();
    const int payload = std::max(packet.segment.payload, 0);
    bool repeated = false;
    if (opcode.is_connected()) {
      ++tally_.rules[kSequence].checked;
      Segment segment = packet.segment;
      repeated = sequence_.Add(flow, segment,
                               packet.has_syndrome ? std::optional(packet.syndrome) : std::nullopt);
    }
    health_.Add(flow, packet, repeated);
    if (repeated) {
      ++flow.traffic.retransmits;
      return;
    }
    flow.traffic.bytes += payload;
    flow.traffic.messages += opcode.ends_message() && opcode.verb != Verb::kUndefined &&
                             opcode.verb < Verb::kAcknowledge;
    flow.traffic.cnps += opcode.transport == capture::Transport::kCnp;
    if (packet.announced_qp != 0) {
      const auto reused = by_key_.find(FlowKey{flow.key.ends.Reversed(), packet.announced_qp});
      if (reused != by_key_.end()) sequence_.Restart(*reused->second);
    }
  }

  Flow& FlowOf(const PacketFacts& packet) {
    const FlowKey& key = packet.key;
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    const Endpoints& ends = key.ends;
    const uint64_t mixed =
        ends.source[0] + ends.source[1] + 3 * (ends.destination[0] + ends.destination[1]);
    Flow*& recent = recent_[((mixed ^ mixed >> 32) + key.qp) * kGoldenRatio >> (64 - kRecentBits)];
    if (recent == nullptr || recent->key != key) recent = &FindOrAddFlow(key, packet.is_omni_path);
    return *recent;
  }

  [[gnu::noinline]] Flow& FindOrAddFlow(const FlowKey& key, bool omni_path) {
    Flow*& flow = by_key_[key];
    if (flow == nullptr) {
      if (flows_.size() == kMaxFlows) {
        throw InputError(tally_.parts.back().file, fmt::format("holds over {}; split it by address",
                                                               Count(kMaxFlows, "flow")));
      }
      flow = &flows_.emplace_back(key, omni_path, tally_.blind, open_gaps_);
    }
    return *flow;
  }

  void WithdrawUnconfirmedIcrcs(Flow& flow) {
    if (!flow.opa_side || inspector_.ConfirmsOmniPathIcrc(*flow.opa_side)) return;
    const uint64_t count = flow.state.findings.Withdraw(Cause::kBadIcrc);
    tally_.rules[kIcrc].checked -= count;
    tally_.blind[kIcrcUndefined] += count;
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

  Tally tally_;
  size_t open_gaps_ = 0;
  std::deque<Flow> flows_;  // In order of appearance.
  absl::flat_hash_map<FlowKey, Flow*> by_key_;
  static constexpr int kRecentBits = 11;
  std::array<Flow*, 1 << kRecentBits> recent_{};  // Spares most packets the table's stronger hash.
  SequenceChecker sequence_;
  HealthMonitor health_{tally_.health};
  Inspector inspector_;
};

CaptureChecker::CaptureChecker() : checks_(std::make_unique<Checks>()) {}
CaptureChecker::~CaptureChecker() = default;
void CaptureChecker::Read(Input& input) { checks_->Read(input); }
Tally CaptureChecker::Finish() { return checks_->Finish(); }

}  // namespace ibverify::packets
