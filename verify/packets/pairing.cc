#include "verify/packets/pairing.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace ibverify::packets {
namespace {

// Flows whose PSNs come this close could be taken for each other.
constexpr uint32_t kSlack = 256;
// The first answer comes within this many PSNs of the first request.
constexpr uint32_t kFirstAnswerLag = 1 << 16;

}  // namespace

// The nearest few flows whose first PSN is from `back` below `psn` to kSlack above it.
Pairing::Nearby Pairing::Near(const Index& index, const Endpoints& ends, uint32_t psn,
                              uint32_t back) {
  Nearby flows;
  const auto collect = [&](Position low, Position high) {
    for (auto entry = index.upper_bound({ends, static_cast<uint32_t>(high), UINT32_MAX});
         entry != index.begin() && flows.size() < kMostNearby;) {
      --entry;
      if (std::get<0>(entry->first) != ends || std::get<1>(entry->first) < low) break;
      flows.push_back(entry->second);
    }
  };
  const Position high = PsnOf(psn + kSlack);
  const Position low = high - kSlack - back;
  collect(low, high);
  if (low < 0) collect(low + kPsnSpace, kPsnSpace);
  return flows;
}

void Pairing::AddRequester(Flow& flow) {
  requesters_[{flow.key.ends, flow.requests->first_psn(), flow.key.qp}] = &flow;
}

void Pairing::RemoveRequester(Flow& flow) {
  if (flow.answered_by != nullptr) RemoveResponder(*flow.answered_by);
  requesters_.erase({flow.key.ends, flow.requests->first_psn(), flow.key.qp});
}

void Pairing::RemoveResponder(Flow& flow) {
  Part(flow);
  responders_.erase({flow.key.ends.Reversed(), flow.first_answer_psn, flow.key.qp});
  flow.answer_count = 0;
}

Flow* Pairing::RequesterOf(Flow& responder, uint32_t psn) {
  if (responder.answer_count++ == 0) {
    responder.first_answer_psn = psn;
    responders_[{responder.key.ends.Reversed(), psn, responder.key.qp}] = &responder;
  }
  // Retries thin out, so that a flow without a partner costs little.
  if (responder.answers == nullptr && std::has_single_bit(responder.answer_count))
    Seek(responder, psn);
  ++(responder.answers != nullptr ? responder.paired_answers
                                  : responder.state.blind[kUnpairedAnswer]);
  return responder.answers;
}

void Pairing::Seek(Flow& responder, uint32_t psn) {
  const Nearby flows = Near(requesters_, responder.key.ends.Reversed(), psn, kFirstAnswerLag);
  const auto covers = [&](const Flow* flow) { return flow->requests->Covers(psn, kSlack); };
  const auto found = std::ranges::find_if(flows, covers);
  if (found == flows.end() || (*found)->answered_by != nullptr) return;
  if (std::any_of(found + 1, flows.end(), covers)) return;
  responder.answers = *found;
  responder.answers->answered_by = &responder;
  responder.paired_at_psn = psn;
}

void Pairing::Part(Flow& responder) {
  Flow* const requester = std::exchange(responder.answers, nullptr);
  if (requester == nullptr) return;
  requester->answered_by = nullptr;
  requester->requests->ForgetResponder();
  const auto alone = [&](const Index& index, const Flow* flow) {
    return std::ranges::all_of(Near(index, requester->key.ends, responder.paired_at_psn, kSlack),
                               [&](const Flow* near) { return near == flow; });
  };
  const bool sound = alone(requesters_, requester) && alone(responders_, &responder);
  requester->state.findings.SettlePairing(sound);
  ++requester->pairings;
  if (sound) {
    ++requester->sound_pairings;
    responder.answered_flow = requester;
  } else {
    responder.state.blind[kUnpairedAnswer] += responder.paired_answers;
    responder.state.blind[kUndeclaredLength] += responder.paired_reads;
  }
  responder.paired_answers = responder.paired_reads = 0;
}

}  // namespace ibverify::packets
