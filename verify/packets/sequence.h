// packet.sequence: hands each RC or UC packet to the stream of its flow, and answers to the
// flow that they answer.
#pragma once

#include <optional>

#include "verify/packets/flow.h"
#include "verify/packets/pairing.h"

namespace ibverify::packets {

class SequenceChecker {
 public:
  // True if the packet's PSN was seen before. `syndrome` is that of its AETH.
  bool Add(Flow& flow, Segment& packet, std::optional<uint8_t> syndrome);
  // The flow's QP has begun a new connection.
  void Restart(Flow& flow);
  // To be called for each flow once the capture has ended.
  void Finish(Flow& flow);

 private:
  bool AddRequest(Flow& flow, Segment& packet);
  bool AddResponse(Flow& flow, Segment& packet, Flow* requester);
  Flow* Answer(Flow& flow, const Segment& packet, bool is_nak);
  void EndRequests(Flow& flow);

  Pairing pairing_;
};

}  // namespace ibverify::packets
