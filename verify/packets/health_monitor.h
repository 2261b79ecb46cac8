// flow.healthy: counts what holds each flow back, and puts its idle time down to causes.
//
// Each silence between two packets of a flow is explained by the packet that ends it. A request
// that goes back follows an RNR wait or a loss if a NAK asked for it, and otherwise a timeout. A
// new request follows a sender that had nothing to send. O(1) a packet, and O(log flows) for a NAK
// or a request that goes back.
#pragma once

#include <absl/container/btree_map.h>

#include <deque>
#include <tuple>

#include "verify/packets/flow.h"
#include "verify/packets/packet_facts.h"
#include "verify/packets/timeline.h"

namespace ibverify::packets {

class HealthMonitor {
 public:
  explicit HealthMonitor(CaptureHealth& capture) : capture_(capture), timeline_(capture.timeline) {}

  // Call after packet.sequence has seen the packet. `repeated` says that its PSN was seen before.
  void Add(Flow& flow, const PacketFacts& packet, bool repeated);
  void AddPause(const Segment& frame, const capture::Pause& pause);
  // Call after packet.sequence has finished. Joins each flow's answers to its requests.
  void Finish(std::deque<Flow>& flows);

 private:
  void AddRequest(Flow& flow, const PacketFacts& packet, bool repeated);
  void Begin(Flow& flow, const PacketFacts& packet, Position position);
  std::optional<Wait> WhyBack(Flow& flow, const Segment& segment, Position position, bool repeated);
  void AddAnswer(Flow& flow, const PacketFacts& packet);
  void AddNak(Flow& flow, const Segment& segment, uint8_t syndrome);
  void ForgetNak(Flow& flow);
  Flow* FindNak(const Flow& requester, Position position, bool repeated);

  // Moves the flow on to this packet, and puts the time since its last down to `wait` or to pauses.
  void Pass(Sending& sending, const Segment& segment, std::optional<Wait> wait);
  void Explain(Sending& sending, const Segment& segment, Wait wait, Nanoseconds silence,
               Nanoseconds paused);
  Nanoseconds CountPauses(Sending& sending, Nanoseconds time);
  void Note(Health& health, Event event, const Segment& segment);
  void FinishSending(Flow& flow);

  CaptureHealth& capture_;
  TimelineBuilder timeline_;
  PauseClock pause_clock_;
  std::optional<Incidents<Event>::Entry> pauses_;
  // The flows with a NAK still open, by the requests' addresses and the PSN.
  // Pairing is not enough here, as it gives up where queue pairs start at the same PSN.
  absl::btree_map<std::tuple<Endpoints, uint32_t, uint32_t>, Flow*> naks_;
};

}  // namespace ibverify::packets
