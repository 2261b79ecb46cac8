#include "verify/packets/health_monitor.h"

#include "verify/packets/health_summary.h"

namespace ibverify::packets {
namespace {

using std::chrono::microseconds;
using std::chrono::milliseconds;

// Shorter silences are those of a flow that shares its link, or of a round trip.
constexpr microseconds kShortestIdle{100};
constexpr microseconds kShortestPause{5};
// A copy made by a mirror port follows sooner, and no ACK timeout in use is shorter.
constexpr milliseconds kShortestTimeout{1};
// For a packet that might also be merely late.
constexpr milliseconds kSureTimeout{10};
constexpr milliseconds kStall{100};

bool IsRecovery(Wait wait) {
  return wait == Wait::kRnr || wait == Wait::kTimeout || wait == Wait::kLossRecovery;
}

void Charge(Health& health, Wait wait, Nanoseconds time, uint64_t frame) {
  if (time > Nanoseconds()) health.waits.Add({wait, 1, frame, Seconds(time), Seconds(time)});
}

void KeepFrame(Health& health, Event event, uint64_t frame) {
  constexpr uint64_t kFramesOfEach = 8;
  if (Health::IsUnhealthy(event) && event != Event::kTimeout &&
      health.events[event].count < kFramesOfEach) {
    health.frames.push_back(frame);
  }
}

void SampleLatency(Sending& sending, Position position, Nanoseconds time) {
  const TimedRequest& request =
      position == sending.newest.position ? sending.newest : sending.oldest;
  if (position == request.position && time >= request.time) {
    const double seconds = Seconds(time - request.time);
    sending.health.ack_latency.Add({1, seconds, seconds});
  }
  if (position >= sending.oldest.position) sending.oldest = {};
}

}  // namespace

void HealthMonitor::Add(Flow& flow, const PacketFacts& packet, bool repeated) {
  const Segment& segment = packet.segment;
  // Queue pairs 0 and 1 carry management datagrams.
  if (flow.key.qp <= 1) return;
  const Opcode& opcode = segment.opcode();
  const bool is_notice = packet.is_congestion_notice;
  const bool is_request = !opcode.is_response() && opcode.verb != Verb::kUndefined;
  if (!is_request && !opcode.is_response() && !is_notice) return;

  Answering& answering = flow.answering;
  if (!is_request || is_notice) {
    if (!std::exchange(answering.started, true)) answering.first_time = segment.time;
    answering.last_time = segment.time;
  }
  Health& health = is_request ? flow.sending.health : answering.health;
  const uint64_t bytes = repeated ? 0 : std::max(segment.payload, 0);
  health.bytes += bytes;
  timeline_.At(segment.time).bytes += bytes;
  if (packet.met_congestion) Note(health, Event::kEcnMark, segment);
  if (is_notice) Note(answering.health, Event::kCnp, segment);
  if (is_request) {
    AddRequest(flow, packet, repeated);
  } else if (opcode.is_response()) {
    AddAnswer(flow, packet);
  }
}

inline void HealthMonitor::AddRequest(Flow& flow, const PacketFacts& packet, bool repeated) {
  const Segment& segment = packet.segment;
  Sending& sending = flow.sending;
  const Opcode& opcode = segment.opcode();
  // Datagrams have no sequence.
  const Position position =
      opcode.is_connected() ? flow.requests->Locate(segment.psn) : sending.highest + 1;
  // A queue pair's number may come again, with the same PSNs, once all its work is done.
  const bool reused = position <= sending.lowest && segment.time - sending.last_time > kPause &&
                      (position < sending.lowest ||
                       (sending.answered >= sending.highest && sending.highest > sending.lowest));
  if (!sending.started || sending.connection != flow.connections || reused) [[unlikely]] {
    Begin(flow, packet, position);
  }

  const Opcode& before = capture::kOpcodes[sending.latest_code];
  if (position <= sending.latest || (opcode.verb == Verb::kRead && flow.requests->resumed_read())) {
    if (const std::optional<Wait> why = WhyBack(flow, segment, position, repeated)) {
      sending.recovering = why;
      sending.went_back_at = segment.frame;
      // An answer might now be to either copy.
      sending.oldest = sending.newest = {};
    }
    Pass(sending, segment, sending.recovering);
  } else if (position <= sending.highest) {
    Pass(sending, segment, sending.recovering);
  } else {
    // Where PSNs are skipped, the flow was not silent: the capture missed its packets.
    const bool follows_on =
        before.verb == Verb::kRead ? opcode.starts_message() : position == sending.highest + 1;
    const Wait wait = opcode.starts_message() ? Wait::kNothingToSend : Wait::kInsideMessage;
    Pass(sending, segment, follows_on ? std::optional(wait) : std::nullopt);
    sending.newest = {position, segment.time};
    if (sending.oldest.position == INT64_MIN && (opcode.ends_message() || packet.requests_ack)) {
      sending.oldest = sending.newest;
    }
  }
  if (position >= sending.highest) sending.recovering.reset();
  sending.highest = std::max(sending.highest, position);
  sending.latest = position;
  sending.latest_code = segment.code;
}

void HealthMonitor::Begin(Flow& flow, const PacketFacts& packet, Position position) {
  const Segment& segment = packet.segment;
  Sending& sending = flow.sending;
  const uint8_t priority = packet.priority;
  sending = {.last_time = segment.time,
             .latest = position - 1,
             .highest = position - 1,
             .connection = flow.connections,
             .priority = priority,
             .started = true,
             .health = std::move(sending.health),
             .first_time = sending.started ? sending.first_time : segment.time,
             .lowest = position,
             .went_back_at = segment.frame,
             .answer_stalls = sending.answer_stalls,
             .pauses = pause_clock_.Read(priority, segment.time)};
}

// Empty for a copy that the capture made, and for a packet that the network delayed.
std::optional<Wait> HealthMonitor::WhyBack(Flow& flow, const Segment& segment, Position position,
                                           bool repeated) {
  if (segment.opcode().transport == capture::Transport::kUc) return {};
  Sending& sending = flow.sending;
  if (Flow* responder = FindNak(flow, position, repeated)) {
    // The NAK stays, as it may be that of another flow at the same PSN, which has yet to go back.
    Answering::Nak& nak = *responder->answering.nak;
    nak.heeded = true;
    if (responder->answered_flow == nullptr) responder->answered_flow = &flow;
    return nak.is_rnr ? Wait::kRnr : Wait::kLossRecovery;
  }
  // A gap in the responses makes a reader ask again, with no NAK. If those responses are not known
  // as its own, they also make it look silent.
  const bool asks_again = segment.opcode().verb == Verb::kRead && flow.requests->resumed_read();
  const bool is_sure = asks_again ? flow.answered_by != nullptr : repeated;
  if (segment.time - sending.last_time >= (is_sure ? kShortestTimeout : kSureTimeout)) {
    Note(sending.health, Event::kTimeout, segment);
    Note(sending.health, Event::kStall, segment);
    sending.timed_out = true;
    return Wait::kTimeout;
  }
  if (asks_again && position != sending.latest)
    return sending.recovering.value_or(Wait::kLossRecovery);
  return {};
}

inline void HealthMonitor::AddAnswer(Flow& flow, const PacketFacts& packet) {
  const Segment& segment = packet.segment;
  const Opcode& opcode = segment.opcode();
  const bool is_plain = opcode.verb == Verb::kAcknowledge;
  if (is_plain && !packet.has_syndrome) {
    ++capture_.unread_answers;
    return;
  }
  if (is_plain && (packet.syndrome & 0x20) != 0) return AddNak(flow, segment, packet.syndrome);
  const std::optional<Answering::Nak>& nak = flow.answering.nak;
  if (nak && Nearest(segment.psn, nak->psn) >= nak->psn) ForgetNak(flow);

  Flow* const requester = flow.answers;
  if (requester == nullptr || !requester->sending.started) return;
  Sending& sending = requester->sending;
  const Position position = requester->requests->Locate(segment.psn);
  const bool is_further = position > sending.answered;
  if (is_plain && !is_further) return;
  // An ACK of requests that the capture missed ends no silence.
  const bool is_awaited = is_further && (!is_plain || position <= sending.highest);
  Pass(sending, segment, sending.recovering || !is_awaited ? sending.recovering : Wait::kAnswer);
  sending.timed_out = false;
  if (!is_further) return;
  SampleLatency(sending, position, segment.time);
  sending.answered = position;
  if (position >= sending.highest) sending.recovering.reset();
}

void HealthMonitor::AddNak(Flow& flow, const Segment& segment, uint8_t syndrome) {
  constexpr uint8_t kSequenceError = 0x60;
  Answering& answering = flow.answering;
  bool is_rnr = (syndrome & 0x40) == 0;
  if (!is_rnr && (syndrome & 0x7F) != kSequenceError) {
    if (answering.health.fatal_syndrome == 0) answering.health.fatal_syndrome = syndrome;
    return Note(answering.health, Event::kFatalNak, segment);
  }
  Note(answering.health, is_rnr ? Event::kRnrNak : Event::kSequenceNak, segment);
  // Soft-RoCE also sends a sequence NAK for the packets that follow one it was not ready for.
  const std::optional<Answering::Nak>& before = answering.nak;
  is_rnr |= before && before->is_rnr && !before->heeded && before->psn == segment.psn;
  ForgetNak(flow);
  answering.nak = {segment.psn, segment.frame, is_rnr};
  naks_[{flow.key.ends.Reversed(), segment.psn, flow.key.qp}] = &flow;
}

void HealthMonitor::ForgetNak(Flow& flow) {
  if (const auto nak = std::exchange(flow.answering.nak, std::nullopt)) {
    naks_.erase({flow.key.ends.Reversed(), nak->psn, flow.key.qp});
  }
}

// The flow whose NAK asks `requester` to go back to `position`; null if there is none.
Flow* HealthMonitor::FindNak(const Flow& requester, Position position, bool repeated) {
  constexpr int kMostTried = 16;
  const Sending& sending = requester.sending;
  // A requester may go back further than it is asked to, as to the start of a message.
  const Position range = std::max<Position>(sending.highest - position, 0);
  const auto asks = [&](const Flow* responder) {
    const std::optional<Answering::Nak>& nak = responder->answering.nak;
    return nak && nak->frame > sending.went_back_at && PsnOf(nak->psn - position) <= range;
  };
  if (Flow* partner = requester.answered_by; partner != nullptr && partner->answering.nak) {
    // The packet that a sequence NAK asks for may be lost again, before it is captured.
    const Answering::Nak& nak = *partner->answering.nak;
    const bool lost_again = repeated && !nak.is_rnr && nak.frame > sending.went_back_at &&
                            Nearest(nak.psn, position) < position;
    if (lost_again || asks(partner)) return partner;
  }
  Flow* best = nullptr;
  const auto rank = [&](const Flow* responder) {
    return std::tuple(responder->answered_flow != &requester, responder->answered_flow != nullptr,
                      PsnOf(responder->answering.nak->psn - position));
  };
  for (const uint32_t from : {PsnOf(position), 0U}) {
    auto entry = naks_.lower_bound({requester.key.ends, from, 0});
    for (int tried = 0; tried < kMostTried && entry != naks_.end(); ++tried, ++entry) {
      if (std::get<0>(entry->first) != requester.key.ends) break;
      Flow* const responder = entry->second;
      if (asks(responder) && (best == nullptr || rank(responder) < rank(best))) best = responder;
    }
    if (PsnOf(position) + range < kPsnSpace) break;
  }
  return best;
}

inline void HealthMonitor::Pass(Sending& sending, const Segment& segment,
                                std::optional<Wait> wait) {
  const Nanoseconds silence = segment.time - sending.last_time;
  sending.last_time = std::max(sending.last_time, segment.time);
  const Nanoseconds paused =
      pause_clock_.ever_paused() ? CountPauses(sending, sending.last_time) : Nanoseconds();
  if (wait && (silence >= kShortestIdle || paused >= kShortestPause || IsRecovery(*wait))) {
    Explain(sending, segment, *wait, silence, std::min(paused, silence));
  }
}

void HealthMonitor::Explain(Sending& sending, const Segment& segment, Wait wait,
                            Nanoseconds silence, Nanoseconds paused) {
  // A sender that had work was held until it sent again, whatever time the pause frames gave.
  const bool held = IsRecovery(wait) ? wait != Wait::kRnr && 2 * paused > silence
                                     : wait == Wait::kInsideMessage && paused >= kShortestPause;
  if (held || IsRecovery(wait)) paused = held ? silence : Nanoseconds();
  Charge(sending.health, Wait::kPause, paused, segment.frame);
  if (IsRecovery(wait) || silence - paused >= kShortestIdle) {
    Charge(sending.health, wait, silence - paused, segment.frame);
  }

  const bool counted = wait == Wait::kTimeout || wait == Wait::kRnr;
  if (silence < kStall || counted || (wait == Wait::kNothingToSend && paused < kStall)) return;
  if (wait == Wait::kAnswer && paused < kStall) {
    ++sending.answer_stalls;
  } else {
    Note(sending.health, Event::kStall, segment);
  }
}

// Counts the pause frames since the last call, and returns for how long they stopped the flow.
Nanoseconds HealthMonitor::CountPauses(Sending& sending, Nanoseconds time) {
  const PauseClock::Reading now = pause_clock_.Read(sending.priority, time);
  const PauseClock::Reading before = std::exchange(sending.pauses, now);
  if (now.pauses != before.pauses) {
    const uint64_t frame = pause_clock_.latest_frame(sending.priority);
    KeepFrame(sending.health, Event::kPause, frame);
    sending.health.events.Add({Event::kPause, now.pauses - before.pauses, frame});
  }
  return std::max(now.paused - before.paused, Nanoseconds());
}

void HealthMonitor::AddPause(const Segment& frame, const capture::Pause& pause) {
  if (!pause_clock_.Add(pause, frame)) return;
  ++timeline_.At(frame.time).events[static_cast<size_t>(Event::kPause)];
  if (!pauses_) pauses_ = {Event::kPause, 0, frame.frame};
  ++pauses_->count;
}

void HealthMonitor::Note(Health& health, Event event, const Segment& segment) {
  KeepFrame(health, event, segment.frame);
  health.events.Add({event, 1, segment.frame});
  ++timeline_.At(segment.time).events[static_cast<size_t>(event)];
}

void HealthMonitor::FinishSending(Flow& flow) {
  Sending& sending = flow.sending;
  Health& health = sending.health;
  const bool knows_answers = flow.sound_pairings != 0 && flow.sound_pairings == flow.pairings;
  // Pauses after a flow's last packet may be why it was the last.
  const bool unfinished = !capture::kOpcodes[sending.latest_code].ends_message() ||
                          (knows_answers && sending.answered < sending.highest);
  const Nanoseconds last_pause = pause_clock_.latest_time(sending.priority);
  if (unfinished || last_pause - sending.last_time < kStall) {
    const Nanoseconds paused = CountPauses(sending, last_pause);
    if (unfinished)
      Charge(health, Wait::kPause, paused, pause_clock_.latest_frame(sending.priority));
  }

  Incidents<Wait>::Entry answers = health.waits[Wait::kAnswer];
  if (knows_answers && sending.answer_stalls != 0) {
    KeepFrame(health, Event::kStall, answers.frame);
    health.events.Add({Event::kStall, sending.answer_stalls, answers.frame});
  }
  if (knows_answers) return;
  // They may have been another flow's.
  health.ack_latency = {};
  if (std::erase_if(health.waits.entries, [](auto& wait) { return wait.kind == Wait::kAnswer; })) {
    answers.kind = Wait::kNothingToSend;
    health.waits.Add(answers);
  }
}

void HealthMonitor::Finish(std::deque<Flow>& flows) {
  for (Flow& flow : flows) {
    if (flow.sending.started) FinishSending(flow);
  }
  SummariseHealth(flows, capture_);
  // One pause frame stops many flows, or none.
  auto& events = capture_.total.events.entries;
  std::erase_if(events, [](const auto& event) { return event.kind == Event::kPause; });
  if (pauses_) events.push_back(*pauses_);
}

}  // namespace ibverify::packets
