#include "verify/packets/health_summary.h"

#include <absl/container/btree_map.h>

#include <tuple>

namespace ibverify::packets {
namespace {

// The requests from one address to another.
struct Direction {
  Flow* sender = nullptr;
  size_t senders = 0;
  Nanoseconds last_answer = Nanoseconds::min();
};
using Directions = absl::btree_map<Endpoints, Direction>;

Directions DirectionsOf(std::deque<Flow>& flows) {
  Directions directions;
  for (Flow& flow : flows) {
    if (flow.sending.started) {
      Direction& own = directions[flow.key.ends];
      own.sender = &flow;
      ++own.senders;
    }
    if (flow.answering.started) {
      Nanoseconds& last = directions[flow.key.ends.Reversed()].last_answer;
      last = std::max(last, flow.answering.last_time);
    }
  }
  return directions;
}

// The flow that this one's answers and congestion notices tell of; itself if that is not known.
Flow& SubjectOf(Flow& flow, const Directions& directions) {
  if (flow.answered_flow != nullptr) return *flow.answered_flow;

  const Direction& opposite = directions.at(flow.key.ends.Reversed());
  return opposite.senders == 1 ? *opposite.sender : flow;
}

void JoinAnswers(Flow& flow, const Directions& directions) {
  const Answering& answering = flow.answering;
  Sending& sending = SubjectOf(flow, directions).sending;
  if (!std::exchange(sending.started, true)) sending.first_time = answering.first_time;
  sending.last_time = std::max(sending.last_time, answering.last_time);
  sending.health.Add(answering.health);
}

double Between(Nanoseconds from, Nanoseconds to) { return to > from ? Seconds(to - from) : 0; }

}  // namespace

void SummariseHealth(std::deque<Flow>& flows, CaptureHealth& capture) {
  const Directions directions = DirectionsOf(flows);
  for (Flow& flow : flows) {
    // Answers that pairing could not place may be this flow's.
    if (flow.sending.timed_out && flow.pairings == 0) {
      flow.sending.timed_out = directions.at(flow.key.ends).last_answer < flow.sending.last_time;
    }
  }
  for (Flow& flow : flows) {
    if (flow.answering.started) JoinAnswers(flow, directions);
  }

  std::vector<std::pair<decltype(Health().Gravity()), const Flow*>> ranked;
  Nanoseconds first = Nanoseconds::max(), last{};
  for (const Flow& flow : flows) {
    const Sending& sending = flow.sending;
    if (!sending.started) continue;
    ranked.emplace_back(sending.health.Gravity(), &flow);
    capture.total.Add(sending.health);
    capture.unhealthy_count += sending.health.IsUnhealthy();
    first = std::min(first, sending.first_time);
    last = std::max(last, sending.last_time);
  }
  capture.flow_count = ranked.size();
  capture.seconds = Between(first, last);
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& entry) { return entry.first; });
  const size_t kept = std::clamp<size_t>(capture.unhealthy_count, kMaxFlowSummaries, kMaxWitnesses);
  for (const auto& [gravity, flow] : std::span(ranked).first(std::min(kept, ranked.size()))) {
    const Sending& sending = flow->sending;
    capture.worst_flows.push_back({flow->key.Name(), sending.health,
                                   Between(sending.first_time, sending.last_time),
                                   sending.timed_out});
  }
}

}  // namespace ibverify::packets
