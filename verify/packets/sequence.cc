#include "verify/packets/sequence.h"

namespace ibverify::packets {
namespace {

enum SyndromeKind : uint8_t { kAck, kRnrNak, kReserved, kNak };

void EndResponses(Flow& flow) {
  if (flow.responses) flow.responses->Finish();
  flow.responses.reset();
}

}  // namespace

bool SequenceChecker::Add(Flow& flow, Segment& packet, std::optional<uint8_t> syndrome) {
  const Opcode& opcode = packet.opcode();
  if (opcode.verb == Verb::kUndefined) {
    flow.state.findings.Add(Cause::kUndefinedOpcode, packet);
    return false;
  }
  if (!opcode.is_response()) return AddRequest(flow, packet);

  const unsigned kind = syndrome.value_or(0) >> 5 & 3;
  if (kind == kReserved) flow.state.findings.Add(Cause::kReservedSyndrome, packet, {*syndrome});
  const bool is_nak = kind == kNak || kind == kRnrNak;
  flow.traffic.naks += is_nak;
  const bool is_plain = opcode.verb == Verb::kAcknowledge;
  Flow* const requester = Answer(flow, packet, is_nak || (is_plain && !syndrome));
  return !is_plain && AddResponse(flow, packet, requester);
}

bool SequenceChecker::AddRequest(Flow& flow, Segment& packet) {
  if (flow.requests && flow.requests->IsFar(flow.requests->Locate(packet.psn))) {
    flow.state.findings.Add(Cause::kJump, packet, {flow.requests->top_psn()});
    EndRequests(flow);
    flow.state.mtu.Forget();
  }
  if (!flow.requests) {
    flow.requests = std::make_unique<RequestStream>(flow.state, packet);
    ++flow.connections;
    // Nothing answers UC.
    if (packet.opcode().transport != capture::Transport::kUc) pairing_.AddRequester(flow);
  }
  return flow.requests->Add(packet);
}

// Returns the flow that the packet answers, if that is known.
Flow* SequenceChecker::Answer(Flow& flow, const Segment& packet, bool is_nak) {
  Flow* const former = flow.answers;
  const bool strays =
      former != nullptr && former->requests->IsFar(former->requests->Locate(packet.psn));
  if (strays) pairing_.RemoveResponder(flow);
  Flow* const requester = pairing_.RequesterOf(flow, packet.psn);
  if (requester == nullptr) {
    if (strays) flow.state.findings.Add(Cause::kJump, packet, {former->requests->top_psn()});
    return nullptr;
  }
  // A NAK names the first packet that was not accepted.
  requester->requests->Acknowledge(requester->requests->Locate(packet.psn) - is_nak, packet);
  return requester;
}

bool SequenceChecker::AddResponse(Flow& flow, Segment& packet, Flow* requester) {
  if (flow.responses && flow.responses->IsFar(packet.psn)) {
    EndResponses(flow);
    flow.state.mtu.Forget();
  }
  if (!flow.responses) flow.responses = std::make_unique<ResponseStream>(flow.state, packet);
  flow.responses->NoticePause(packet);
  flow.state.mtu.Observe(packet, flow.state.findings);
  bool requested = false;
  if (requester != nullptr) {
    const int mtu = flow.state.mtu.value();
    requester->requests->BorrowMtu(mtu);
    requested = CheckAnswer(packet, mtu, *requester->requests, requester->state.findings);
  }
  if (packet.opcode().verb == Verb::kReadResponse && packet.opcode().ends_message()) {
    ++(requested ? flow.paired_reads : flow.state.blind[kUndeclaredLength]);
  }
  return flow.responses->Add(packet, requested);
}

void SequenceChecker::EndRequests(Flow& flow) {
  if (!flow.requests) return;
  flow.requests->Finish();
  pairing_.RemoveRequester(flow);
  flow.state.findings.SettlePairing(false);
  flow.requests.reset();
}

void SequenceChecker::Restart(Flow& flow) {
  for (Flow* ended : {&flow, flow.answers}) {
    if (ended == nullptr) continue;
    EndRequests(*ended);
    EndResponses(*ended);
    ended->state.mtu.Forget();
  }
  pairing_.RemoveResponder(flow);
}

// Unlike Restart(), leaves the flow where it can be seen as another's rival.
void SequenceChecker::Finish(Flow& flow) {
  EndResponses(flow);
  if (flow.requests) flow.requests->Finish();
  if (flow.answered_by != nullptr) pairing_.Part(*flow.answered_by);
  flow.state.findings.SettlePairing(false);
}

}  // namespace ibverify::packets
